/** Writes today's date into one field of every record of an object. */
public class NightlyUpdate implements Schedulable, Database.Batchable<SObject> {
    private final String objectName;
    private final String fieldName;

    public NightlyUpdate(String objectName, String fieldName) {
        this.objectName = objectName;
        this.fieldName = fieldName;
    }

    public void execute(SchedulableContext context) {
        Database.executeBatch(this, 10);
    }

    public Database.QueryLocator start(Database.BatchableContext context) {
        return Database.getQueryLocator('SELECT Id FROM ' + objectName);
    }

    public void execute(Database.BatchableContext context, List<SObject> records) {
        for (SObject record : records) {
            record.put(fieldName, String.valueOf(Date.today()));
        }
        update records;
    }

    public void finish(Database.BatchableContext context) {}
}
