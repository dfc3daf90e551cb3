files:
  objects/Job__c/Job__c.object-meta.xml: '<CustomObject><label>Job</label><sharingModel>Private</sharingModel></CustomObject>'
  objects/Job__c/fields/Pay__c.field-meta.xml: '<CustomField><fullName>Pay__c</fullName><label>Pay</label><type>Currency</type><precision>9</precision><scale>2</scale></CustomField>'
  objects/Job__c/fieldSets/Brief.fieldSet-meta.xml: '<FieldSet><fullName>Brief</fullName><label>In brief</label><displayedFields><field>Pay__c</field></displayedFields></FieldSet>'
  objects/Job__c/recordTypes/Night.recordType-meta.xml: '<RecordType><fullName>Night</fullName><label>Night shift</label><active>true</active></RecordType>'
  Keeper.cls: |
    public class Keeper implements Queueable {
        Map<SObjectType, SObjectField> kept = new Map<SObjectType, SObjectField>{Job__c.SObjectType => Job__c.Pay__c};
        public void execute(QueueableContext context) { System.debug(kept.get(Job__c.SObjectType) == Job__c.Pay__c); }
    }

probes:
  every-spelling-token-gives:
    documented: every spelling of a token gives the same one
    source: Apex Developer Guide, "Understanding Apex Describe Information"
    apex: |
      Set<SObjectField> fields = new Set<SObjectField>{
          Account.Name, Schema.Account.Name, Account.fields.Name, Account.SObjectType.fields.Name,
          Schema.SObjectType.Account.fields.Name.getSObjectField(), SObjectType.Account.fields.getMap().get('NAME')};
      Set<SObjectType> objects = new Set<SObjectType>{
          Account.SObjectType, Account.getSObjectType(), new Account().getSObjectType(),
          new List<Account>().getSObjectType(), ((Id) '001000000000001').getSObjectType(),
          Schema.getGlobalDescribe().get('aCCount'), Schema.describeSObjects(new String[]{'account'})[0].getSObjectType()};
      System.debug(fields + ' ' + objects);
    output: '{Name} {Account}'
  tokens-different-objects-compare:
    documented: tokens of different objects compare, and meet in a condition
    source: Apex Developer Guide, "Understanding Apex Describe Information"
    apex: |
      SObjectType chosen = true ? Account.SObjectType : Contact.SObjectType;
      System.debug(chosen + ' ' + (Account.SObjectType == Contact.SObjectType));
    output: Account false
  field-describe:
    documented: a field's describe
    source: Apex Reference Guide, "DescribeFieldResult Class"
    apex: |
      DescribeFieldResult name = Account.Name.getDescribe(), lookup = Contact.AccountId.getDescribe();
      System.debug(name.label + ' ' + name.getType() + ' ' + name.getLength() + ' ' + name.isNillable());
      System.debug(lookup.getType() + ' ' + lookup.getSoapType() + ' ' + lookup.getReferenceTo() + ' ' + lookup.getRelationshipName());
      System.debug(Account.CreatedDate.getDescribe().isUpdateable() + ' ' + Account.Rating.getDescribe().getPicklistValues()[0].getValue());
    output: |
      Account Name STRING 255 false
      REFERENCE ID (Account) Account
      false Hot
  object-without-record-types:
    documented: an object without record types has only Master
    source: Apex Reference Guide, "RecordTypeInfo Class"
    apex: |
      RecordTypeInfo master = SObjectType.Account.getRecordTypeInfosByName().get('Master');
      System.debug(master.getRecordTypeId() + ' ' + master.isMaster() + ' ' + master.isDefaultRecordTypeMapping());
    output: 012000000000000AAA true true
  child-relationships:
    documented: child relationships
    source: Apex Reference Guide, "ChildRelationship Class"
    apex: |
      for (ChildRelationship child : SObjectType.Account.getChildRelationships()) {
          if (child.getRelationshipName() == 'Contacts') System.debug(child.getChildSObject() + ' ' + child.getField());
      }
    output: Contact AccountId
  newsobject-takes-id-loads:
    documented: newSObject takes an Id, or loads defaults
    source: Apex Reference Guide, "SObjectType Class"
    only_in_sfsim: it uses newSObject, which a rollback may not undo
    apex: |
      System.debug(Account.SObjectType.newSObject('001000000000001').Id);
      System.debug(Task.SObjectType.newSObject(null, true).get('Status'));
    output: |
      001000000000001AAA
      Not Started
  feature-off-absent-object:
    assumed: a feature that is off is absent, but an object that sfsim lacks is never reported so
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      System.debug(Schema.getGlobalDescribe().containsKey('Nope__c') + ' ' + Type.forName('Schema.CurrencyType'));
      System.debug(SObjectType.Account.fields.getMap().containsKey('CurrencyIsoCode'));
      -- next
      Schema.getGlobalDescribe().get('DataGraph');
    output: |
      false null
      false
      ! unsupported: the object DataGraph is valid, but this org has no schema for it
  record-sfsim-cannot-keep:
    assumed: a record that sfsim cannot keep can be made, but not queried
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      EntityDefinition entity = new EntityDefinition(Label = 'Pump');
      System.debug(entity.Label);
      -- next
      Database.query('SELECT Id FROM AccountChangeEvent');
    output: |
      Pump
      ! unsupported: ...AccountChangeEvent...
  field-sets-record-types:
    documented: field sets, record types and the reasons for a share
    source: Apex Reference Guide, "FieldSet Class" and "RecordTypeInfo Class"
    only_in_sfsim: it uses Job__Share, which parity does not send
    apex: |
      FieldSetMember member = SObjectType.Job__c.fieldSets.Brief.getFields()[0];
      System.debug(member.getFieldPath() + ' ' + member.getType() + ' ' + SObjectType.Job__c.fieldSets.getMap().keySet());
      System.debug(SObjectType.Job__c.getRecordTypeInfosByDeveloperName().get('Night').getName());
      System.debug(Job__Share.RowCause.Manual);
    output: |
      Pay__c CURRENCY {brief}
      Night shift
      Manual
  job-keeps-tokens:
    assumed: a job keeps its tokens
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.enqueueJob(new Keeper());
      -- advance 1m
    output: true
  child-relationship-found-name:
    documented: a child relationship is found by its name
    source: Apex Reference Guide, "ChildRelationship Class"
    apex: |
      Map<String, ChildRelationship> named = new Map<String, ChildRelationship>();
      for (ChildRelationship each : Account.SObjectType.getDescribe().getChildRelationships()) {
          named.put(each.getRelationshipName(), each);
      }
      System.debug(named.get('Histories').getChildSObject() + ' ' + named.get('Histories').getField());
      System.debug(named.get('Contacts').getField() + ' ' + named.get('Contacts').isCascadeDelete() + ' ' + named.get('Nothing'));
    output: |
      AccountHistory AccountId
      AccountId true null
