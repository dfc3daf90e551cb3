files:
  objects/Tuning__c/Tuning__c.object-meta.xml: '<CustomObject><customSettingsType>Hierarchy</customSettingsType><label>Tuning</label></CustomObject>'
  objects/Tuning__c/fields/Size__c.field-meta.xml: '<CustomField><fullName>Size__c</fullName><type>Number</type><precision>4</precision><scale>0</scale></CustomField>'
  objects/Region__c/Region__c.object-meta.xml: '<CustomObject><customSettingsType>List</customSettingsType><label>Region</label></CustomObject>'
  objects/Rule__mdt/Rule__mdt.object-meta.xml: '<CustomObject><label>Rule</label></CustomObject>'
  customMetadata/Rule.First.md-meta.xml: '<CustomMetadata><label>The first</label></CustomMetadata>'
  objects/Account/fields/Secret__c.field-meta.xml: '<CustomField><fullName>Secret__c</fullName><type>Text</type><length>10</length></CustomField>'
  objects/Account/fields/Double__c.field-meta.xml: |
    <CustomField><fullName>Double__c</fullName><type>Number</type><precision>9</precision><scale>0</scale>
    <formula>NumberOfEmployees * 2</formula></CustomField>
  labels/CustomLabels.labels-meta.xml: '<CustomLabels><labels><fullName>Greeting</fullName><value>Hello</value></labels></CustomLabels>'
  Shape.cls: |
    public virtual class Shape {
        public Integer sides = 3;
        public class Square extends Shape {}
        public class Sized { public Sized(Integer n) {} }
    }
  objects/Account/fields/Parent_Name__c.field-meta.xml: '<CustomField><fullName>Parent_Name__c</fullName><type>Text</type><formula>Parent.Name</formula></CustomField>'

probes:
  get-put-take-names:
    documented: get and put take names in any case, and tokens
    source: Apex Reference Guide, "SObject Class"
    apex: |
      SObject record = new Account(Name = 'A');
      System.debug(record.put('name', 'B') + ' ' + record.get(Account.Name) + ' ' + record.isSet('Site'));
      record.get('Nope');
    output: |
      A B false
      ! System.SObjectException: Invalid field Nope for Account
  put-checks-value-type:
    assumed: put checks the value's type, and whose field a token is
    apex: |
      try { new Account().put('AnnualRevenue', '1'); } catch (SObjectException e) { System.debug(e.getMessage()); }
      new Account().get(Contact.Email);
    output: |
      Illegal assignment from String to Decimal
      ! System.SObjectException: Contact.Email does not belong to SObject type Account
  queried-null-not-populated:
    assumed: a queried null is not populated, but an assigned one is
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'A');
      Account found = [SELECT Name, Site, Phone FROM Account];
      found.Phone = null;
      System.debug(found.getPopulatedFieldsAsMap().keySet());
    output: '{Id, Name, Phone}'
  field-set-null-equals:
    assumed: a field set to null equals one that was never set
    apex: System.debug(new Account(Name = 'A', Site = null) == new Account(Name = 'A'));
    output: true
  parents-children-name:
    documented: parents and children by name
    source: Apex Reference Guide, "SObject Class"
    needs_empty: [Contact]
    apex: |
      Account parent = new Account(Name = 'A');
      insert parent;
      System.debug([SELECT (SELECT Id FROM Contacts) FROM Account][0].getSObjects('Contacts'));
      insert new Contact(LastName = 'C', AccountId = parent.Id);
      System.debug([SELECT (SELECT Id FROM Contacts) FROM Account][0].getSObjects('Contacts').size());
      System.debug([SELECT Account.Name FROM Contact][0].getSObject(Contact.AccountId).get('Name'));
    output: |
      null
      1
      A
  clone-loses-id-timestamps:
    documented: a clone loses its Id and timestamps unless asked, and knows its source
    source: Apex Reference Guide, "SObject Class"
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'A');
      Account found = [SELECT Name, CreatedDate FROM Account];
      Account twin = found.clone();
      System.debug(twin + ' ' + twin.isClone() + ' ' + (twin.getCloneSourceId() == found.Id));
      System.debug(found.clone(true, false, true) == found);
    output: |
      Account:{Name=A} true true
      true
  errors-added-read-outside:
    documented: errors can be added and read outside a trigger
    source: Apex Reference Guide, "SObject Class"
    apex: |
      Account record = new Account();
      record.Name.addError('Too short');
      System.debug(record.hasErrors() + ' ' + record.getErrors()[0].getMessage() + ' ' + record.getErrors()[0].getFields());
    output: true Too short (Name)
  record-own-options-truncate:
    documented: a record's own options truncate its text
    source: Apex Reference Guide, "SObject Class"; Apex Developer Guide, "Setting DML Options"
    only_in_sfsim: it needs the custom object or field Secret__c
    apex: |
      Database.DMLOptions options = new Database.DMLOptions();
      options.allowFieldTruncation = true;
      Account record = new Account(Name = 'A', Secret__c = '0123456789abc');
      record.setOptions(options);
      insert record;
      System.debug([SELECT Secret__c FROM Account].Secret__c);
    output: 0123456789
  compound-address-read-through:
    documented: a compound address is read through Address
    source: Apex Reference Guide, "Address Class"
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'A', BillingCity = 'Leeds', BillingLatitude = 0, BillingLongitude = 0);
      Address place = [SELECT BillingAddress FROM Account].BillingAddress;
      System.debug(place.getCity() + ' ' + place.getDistance(Location.newInstance(0, 1), 'km').intValue());
    output: Leeds 111
  hierarchy-setting-merges-levels:
    documented: a hierarchy setting merges its levels, and getValues does not
    source: Apex Reference Guide, "Custom Settings Methods"
    only_in_sfsim: it needs the custom object or field Tuning__c
    apex: |
      insert new Tuning__c(SetupOwnerId = UserInfo.getOrganizationId(), Size__c = 5);
      System.debug(Tuning__c.getInstance().Size__c + ' ' + Tuning__c.getInstance().Id);
      System.debug(Tuning__c.getValues(UserInfo.getUserId()) + ' ' + Limits.getQueries());
    output: |
      5 null
      null 0
  list-settings-custom-metadata:
    documented: list settings, custom metadata and labels by name
    source: Apex Reference Guide, "Custom Settings Methods" and "Custom Metadata Type Methods"
    only_in_sfsim: it needs the custom object or field Region__c
    apex: |
      insert new Region__c(Name = 'North');
      System.debug(Region__c.getAll().keySet() + ' ' + Region__c.getInstance('South'));
      System.debug(Rule__mdt.getInstance('First').MasterLabel + ' ' + Rule__mdt.getAll().keySet());
      System.debug(Label.Greeting + ' ' + System.Label.Greeting);
    output: |
      {North} null
      The first {First}
      Hello Hello
  stripinaccessible-leaves-administrator-records:
    documented: stripInaccessible leaves an administrator's records whole
    source: Apex Reference Guide, "Security Class"
    only_in_sfsim: it needs the custom object or field Secret__c
    apex: |
      List<Account> accounts = new List<Account>{new Account(Name = 'A', Secret__c = 'x')};
      SObjectAccessDecision decision = Security.stripInaccessible(AccessType.CREATABLE, accounts);
      System.debug(decision.getRecords() + ' ' + decision.getRemovedFields());
    output: (Account:{Name=A, Secret__c=x}) {}
  types-name:
    documented: types by name
    source: Apex Reference Guide, "Type Class"
    only_in_sfsim: it needs the class Shape
    apex: |
      System.debug(((Shape) Type.forName('shape.square').newInstance()).sides + ' ' + Type.forName('Nope'));
      System.debug(Shape.class.isAssignableFrom(Shape.Square.class) + ' ' + Shape.Square.class.isAssignableFrom(Shape.class));
      System.debug(Type.forName('List<Account>').newInstance() instanceof List<Account>);
      Shape.Sized.class.newInstance();
    output: |
      3 null
      true false
      true
      ! System.TypeException: Shape.Sized does not have a no-arg constructor
  formulas-worked-out-memory:
    documented: formulas are worked out in memory when asked
    source: Apex Reference Guide, "Formula Class"
    only_in_sfsim: it needs the custom object or field Double__c
    apex: |
      Account record = new Account(NumberOfEmployees = 4);
      System.debug(record.Double__c);
      Formula.recalculateFormulas(new List<Account>{record});
      System.debug(record.Double__c + ' ' + Limits.getQueries());
    output: |
      null
      8 0
  put-takes-any-text:
    assumed: put takes any text for a lookup, and the save refuses it
    apex: |
      SObject record = new Contact(LastName = 'C');
      record.put('AccountId', 'abc');
      System.debug(Database.insert(record, false).isSuccess());
    output: false
  rollback-not-change-order:
    assumed: a rollback does not change the order of getAll
    only_in_sfsim: it needs the custom object or field Region__c
    apex: |
      insert new List<Region__c>{new Region__c(Name = 'North'), new Region__c(Name = 'South')};
      Savepoint start = Database.setSavepoint();
      delete Region__c.getInstance('North');
      Database.rollback(start);
      System.debug(Region__c.getAll().keySet());
    output: '{North, South}'
  clone-clone-points-back:
    documented: a clone of a clone points back to the first record
    source: Apex Reference Guide, "SObject Class"
    apex: |
      Account first = new Account(Name = 'A');
      insert first;
      System.debug(first.clone().clone().getCloneSourceId() == first.Id);
    output: true
  record-own-recalculateformulas-query:
    documented: a record's own recalculateFormulas is a query and stays on the record; Formula's reads the parent
    source: Apex Reference Guide, "SObject Class"
    only_in_sfsim: it needs the custom object or field Double__c
    apex: |
      Account parent = new Account(Name = 'P');
      insert parent;
      Account record = new Account(NumberOfEmployees = 4, ParentId = parent.Id);
      record.recalculateFormulas();
      System.debug(record.Double__c + ' ' + record.Parent_Name__c + ' ' + Limits.getQueries());
      Formula.recalculateFormulas(new List<Account>{record});
      System.debug(record.Parent_Name__c + ' ' + Limits.getQueries());
    output: |
      8 null 1
      P 2
