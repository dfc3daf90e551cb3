/** Reads one field of every record of an object, and saves nothing. */
public class NightlyExport implements Schedulable, Database.Batchable<SObject> {
    private final String objectName;
    private final String fieldName;

    public NightlyExport(String objectName, String fieldName) {
        this.objectName = objectName;
        this.fieldName = fieldName;
    }

    public void execute(SchedulableContext context) {
        Database.executeBatch(this, 10);
    }

    public Database.QueryLocator start(Database.BatchableContext context) {
        return Database.getQueryLocator('SELECT ' + fieldName + ' FROM ' + objectName);
    }

    public void execute(Database.BatchableContext context, List<SObject> records) {
        System.debug(JSON.serialize(records).length() + ' characters exported');
    }

    public void finish(Database.BatchableContext context) {}
}
