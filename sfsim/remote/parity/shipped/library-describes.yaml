files:
  objects/Trip__c.object: |
    <CustomObject><label>Trip</label><pluralLabel>Trips</pluralLabel><sharingModel>ControlledByParent</sharingModel>
    <nameField><label>Number</label><type>AutoNumber</type><displayFormat>T-{0}</displayFormat></nameField>
    <fields><fullName>Account__c</fullName><label>Account</label><type>MasterDetail</type><referenceTo>Account</referenceTo>
        <relationshipName>Trips</relationshipName><relationshipOrder>0</relationshipOrder></fields>
    <fields><fullName>Guide__c</fullName><label>Guide</label><type>Lookup</type><referenceTo>Contact</referenceTo>
        <relationshipName>Trips</relationshipName><deleteConstraint>Restrict</deleteConstraint></fields>
    <fields><fullName>Code__c</fullName><label>Code</label><type>Text</type><length>9</length><required>true</required><unique>true</unique>
        <caseSensitive>true</caseSensitive><externalId>true</externalId><inlineHelpText>As on the ticket</inlineHelpText></fields>
    <fields><fullName>Cost__c</fullName><label>Cost</label><type>Number</type><precision>7</precision><scale>2</scale><defaultValue>1 + 1</defaultValue></fields>
    <fields><fullName>Paid__c</fullName><label>Paid</label><type>Checkbox</type><defaultValue>true</defaultValue></fields>
    <fields><fullName>Twice__c</fullName><label>Twice</label><type>Number</type><precision>18</precision><scale>2</scale>
        <formula>Cost__c * 2</formula><formulaTreatBlanksAs>BlankAsZero</formulaTreatBlanksAs></fields>
    <fields><fullName>Way__c</fullName><label>Way</label><type>Picklist</type><valueSet><restricted>true</restricted><valueSetDefinition>
        <value><fullName>Air</fullName><label>By air</label><default>true</default></value>
        <value><fullName>Sea</fullName><label>By sea</label><default>false</default></value></valueSetDefinition></valueSet></fields>
    <fieldSets><fullName>Brief</fullName><label>In brief</label><description>For lists</description>
        <displayedFields><field>Cost__c</field><isRequired>true</isRequired></displayedFields>
        <displayedFields><field>Code__c</field><isRequired>false</isRequired></displayedFields></fieldSets>
    <recordTypes><fullName>Day_Trip</fullName><label>Day trip</label><active>true</active></recordTypes>
    </CustomObject>

probes:
  standard-object:
    documented: the describe of Account
    source: Apex Reference Guide, "DescribeSObjectResult Class"
    apex: |
      DescribeSObjectResult it = Account.SObjectType.getDescribe(SObjectDescribeOptions.FULL);
      System.debug(new List<Object>{it.getName(), it.getLocalName(), it.getLabel(), it.getLabelPlural(), it.getKeyPrefix(), it.getSObjectType()});
      System.debug(new List<Object>{it.isAccessible(), it.isCreateable(), it.isUpdateable(), it.isDeletable(), it.isUndeletable(), it.isQueryable(), it.isMergeable()});
      System.debug(new List<Object>{it.isCustom(), it.isCustomSetting(), it.isDeprecatedAndHidden(), it.isFeedEnabled(), it.getAssociateEntityType(), it.getAssociateParentEntity()});
      System.debug(it.getChildRelationships().isEmpty());
    output: |
      (Account, Account, Account, Accounts, 001, Account)
      (true, true, true, true, true, true, true)
      (false, false, false, true, null, null)
      false
  standard-object-as-properties:
    assumed: the getters in standard-object can be read as properties
    apex: |
      DescribeSObjectResult it = Account.SObjectType.getDescribe(SObjectDescribeOptions.FULL);
      System.debug(new List<Object>{it.name, it.localName, it.label, it.labelPlural, it.keyPrefix, it.sObjectType});
      System.debug(new List<Object>{it.accessible, it.createable, it.updateable, it.deletable, it.undeletable, it.queryable, it.mergeable});
      System.debug(new List<Object>{it.custom, it.customSetting, it.deprecatedAndHidden, it.feedEnabled, it.associateEntityType, it.associateParentEntity});
      System.debug(it.childRelationships.isEmpty());
    output: |
      (Account, Account, Account, Accounts, 001, Account)
      (true, true, true, true, true, true, true)
      (false, false, false, true, null, null)
      false
  several-objects:
    documented: objects are described by name, with options
    source: Apex Reference Guide, "Schema Class"
    apex: System.debug(Schema.describeSObjects(new List<String>{'Lead', 'Case'}, SObjectDescribeOptions.DEFERRED)[1].getKeyPrefix());
    output: 500
  standard-field:
    documented: the describe of Account.Name
    source: Apex Reference Guide, "DescribeFieldResult Class"
    apex: |
      DescribeFieldResult it = Account.Name.getDescribe(FieldDescribeOptions.FULL_DESCRIBE);
      System.debug(new List<Object>{it.getName(), it.getLocalName(), it.getLabel(), it.getSObjectType(), it.getSObjectField(), it.getType(), it.getSoapType()});
      System.debug(new List<Object>{it.getLength(), it.getByteLength(), it.getPrecision(), it.getScale(), it.getDigits(), it.getDefaultValue(), it.getController()});
      System.debug(new List<Object>{it.isAccessible(), it.isCreateable(), it.isUpdateable(), it.isFilterable(), it.isSortable(), it.isGroupable(), it.isNameField()});
      System.debug(new List<Object>{it.isAutoNumber(), it.isCalculated(), it.isCustom(), it.isDefaultedOnCreate(), it.isDeprecatedAndHidden(), it.isEncrypted(), it.isNillable()});
      System.debug(new List<Object>{it.isHtmlFormatted(), it.isDependentPicklist(), it.isExternalId(), it.isUnique(), it.isCaseSensitive(), it.isNamePointing()});
      it = Account.NumberOfEmployees.getDescribe();
      System.debug(it.getDigits());
      it = Task.WhoId.getDescribe();
      System.debug(new List<Object>{it.isNamePointing(), it.getReferenceTo(), it.getRelationshipName()});
    output: |
      (Name, Name, Account Name, Account, Name, STRING, STRING)
      (255, 765, 0, 0, 0, null, null)
      (true, true, true, true, true, true, true)
      (false, false, false, false, false, false, false)
      (false, false, false, false, false, false)
      8
      (true, (Contact, Lead), Who)
  standard-field-as-properties:
    assumed: the getters in standard-field can be read as properties
    apex: |
      DescribeFieldResult it = Account.Name.getDescribe(FieldDescribeOptions.FULL_DESCRIBE);
      System.debug(new List<Object>{it.name, it.localName, it.label, it.sObjectType, it.sObjectField, it.type, it.soapType});
      System.debug(new List<Object>{it.length, it.byteLength, it.precision, it.scale, it.digits, it.defaultValue, it.controller});
      System.debug(new List<Object>{it.accessible, it.createable, it.updateable, it.filterable, it.sortable, it.groupable, it.nameField});
      System.debug(new List<Object>{it.autoNumber, it.calculated, it.custom, it.defaultedOnCreate, it.deprecatedAndHidden, it.encrypted, it.nillable});
      System.debug(new List<Object>{it.htmlFormatted, it.dependentPicklist, it.externalId, it.unique, it.caseSensitive, it.namePointing});
      it = Account.NumberOfEmployees.getDescribe();
      System.debug(it.digits);
      it = Task.WhoId.getDescribe();
      System.debug(new List<Object>{it.namePointing, it.referenceTo, it.relationshipName});
    output: |
      (Name, Name, Account Name, Account, Name, STRING, STRING)
      (255, 765, 0, 0, 0, null, null)
      (true, true, true, true, true, true, true)
      (false, false, false, false, false, false, false)
      (false, false, false, false, false, false)
      8
      (true, (Contact, Lead), Who)
  unlisted-of-a-field:
    assumed: a field's describe has members that the reference does not list
    apex: |
      DescribeFieldResult it = Contact.MailingCity.getDescribe();
      System.debug(new List<Object>{it.getCompoundFieldName(), it.compoundFieldName, it.isAggregatable(), it.aggregatable});
    output: (MailingAddress, MailingAddress, true, true)
  custom-fields:
    documented: a custom field's describe follows its metadata
    source: Apex Reference Guide, "DescribeFieldResult Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      DescribeFieldResult it = Trip__c.Code__c.getDescribe();
      System.debug(new List<Object>{it.isCustom(), it.isExternalId(), it.isUnique(), it.isCaseSensitive(), it.isIdLookup(), it.getInlineHelpText()});
      it = Trip__c.Cost__c.getDescribe();
      System.debug(new List<Object>{it.getPrecision(), it.getScale(), it.getDefaultValueFormula(), it.isIdLookup()});
      it = Trip__c.Paid__c.getDescribe();
      System.debug(new List<Object>{it.getDefaultValue(), it.isDefaultedOnCreate()});
      it = Trip__c.Twice__c.getDescribe();
      System.debug(new List<Object>{it.isCalculated(), it.getCalculatedFormula(), it.isFormulaTreatNullNumberAsZero(), it.isCreateable()});
      it = Trip__c.Account__c.getDescribe();
      System.debug(new List<Object>{it.getRelationshipOrder(), it.isCascadeDelete(), it.isRestrictedDelete()});
      it = Trip__c.Guide__c.getDescribe();
      System.debug(new List<Object>{it.getRelationshipOrder(), it.isCascadeDelete(), it.isRestrictedDelete()});
      it = Trip__c.Name.getDescribe();
      System.debug(it.isAutoNumber());
      it = Trip__c.Way__c.getDescribe();
      System.debug(new List<Object>{it.isRestrictedPicklist(), it.getPicklistValues().size()});
    output: |
      (true, true, true, true, true, As on the ticket)
      (7, 2, 1 + 1, false)
      (true, true)
      (true, Cost__c * 2, true, false)
      (0, true, false)
      (null, false, true)
      true
      (true, 2)
  custom-fields-as-properties:
    assumed: the getters in custom-fields can be read as properties
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      DescribeFieldResult it = Trip__c.Code__c.getDescribe();
      System.debug(new List<Object>{it.custom, it.externalId, it.unique, it.caseSensitive, it.idLookup, it.inlineHelpText});
      it = Trip__c.Cost__c.getDescribe();
      System.debug(new List<Object>{it.precision, it.scale, it.defaultValueFormula, it.idLookup});
      it = Trip__c.Paid__c.getDescribe();
      System.debug(new List<Object>{it.defaultValue, it.defaultedOnCreate});
      it = Trip__c.Twice__c.getDescribe();
      System.debug(new List<Object>{it.calculated, it.calculatedFormula, it.formulaTreatNullNumberAsZero, it.createable});
      it = Trip__c.Account__c.getDescribe();
      System.debug(new List<Object>{it.relationshipOrder, it.cascadeDelete, it.restrictedDelete});
      it = Trip__c.Guide__c.getDescribe();
      System.debug(new List<Object>{it.relationshipOrder, it.cascadeDelete, it.restrictedDelete});
      it = Trip__c.Name.getDescribe();
      System.debug(it.autoNumber);
      it = Trip__c.Way__c.getDescribe();
      System.debug(new List<Object>{it.restrictedPicklist, it.picklistValues.size()});
    output: |
      (true, true, true, true, true, As on the ticket)
      (7, 2, 1 + 1, false)
      (true, true)
      (true, Cost__c * 2, true, false)
      (0, true, false)
      (null, false, true)
      true
      (true, 2)
  picklist-entries:
    documented: a picklist's entries
    source: Apex Reference Guide, "PicklistEntry Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      for (PicklistEntry it : Trip__c.Way__c.getDescribe().getPicklistValues()) {
          System.debug(new List<Object>{it.getValue(), it.getLabel(), it.isActive(), it.isDefaultValue()});
      }
    output: |
      (Air, By air, true, true)
      (Sea, By sea, true, false)
  picklist-entries-as-properties:
    assumed: the getters in picklist-entries can be read as properties
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      for (PicklistEntry it : Trip__c.Way__c.getDescribe().getPicklistValues()) {
          System.debug(new List<Object>{it.value, it.label, it.active, it.defaultValue});
      }
    output: |
      (Air, By air, true, true)
      (Sea, By sea, true, false)
  child-relationship:
    documented: a child relationship that restricts deletion
    source: Apex Reference Guide, "ChildRelationship Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      for (ChildRelationship it : Contact.SObjectType.getDescribe().getChildRelationships()) {
          if (it.getChildSObject() != Trip__c.SObjectType) continue;
          System.debug(new List<Object>{it.getField(), it.getRelationshipName(), it.isCascadeDelete(), it.isRestrictedDelete(), it.isDeprecatedAndHidden()});
      }
    output: (Guide__c, Trips__r, false, true, false)
  child-relationship-as-properties:
    assumed: the getters in child-relationship can be read as properties
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      for (ChildRelationship it : Contact.SObjectType.getDescribe().getChildRelationships()) {
          if (it.childSObject != Trip__c.SObjectType) continue;
          System.debug(new List<Object>{it.field, it.relationshipName, it.cascadeDelete, it.restrictedDelete, it.deprecatedAndHidden});
      }
    output: (Guide__c, Trips__r, false, true, false)
  field-set:
    documented: a field set, and its members
    source: Apex Reference Guide, "FieldSet Class" and "FieldSetMember Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      FieldSet brief = Trip__c.SObjectType.getDescribe().fieldSets.getMap().get('Brief');
      System.debug(new List<Object>{brief.getName(), brief.getLabel(), brief.getDescription(), String.isBlank(brief.getNamespace()), brief.getSObjectType()});
      for (FieldSetMember it : brief.getFields()) {
          System.debug(new List<Object>{it.getFieldPath(), it.getLabel(), it.getType(), it.getSObjectField(), it.getRequired(), it.getDbRequired()});
      }
    output: |
      (Brief, In brief, For lists, true, Trip__c)
      (Cost__c, Cost, DOUBLE, Cost__c, true, false)
      (Code__c, Code, STRING, Code__c, false, true)
  field-set-as-properties:
    assumed: the getters in field-set can be read as properties
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      FieldSet brief = Trip__c.SObjectType.getDescribe().fieldSets.getMap().get('Brief');
      System.debug(new List<Object>{brief.name, brief.label, brief.description, String.isBlank(brief.namespace), brief.sObjectType});
      for (FieldSetMember it : brief.fields) {
          System.debug(new List<Object>{it.fieldPath, it.label, it.type, it.sObjectField, it.required, it.dbRequired});
      }
    output: |
      (Brief, In brief, For lists, true, Trip__c)
      (Cost__c, Cost, DOUBLE, Cost__c, true, false)
      (Code__c, Code, STRING, Code__c, false, true)
  record-types:
    documented: record types are found by Id, name and developer name
    source: Apex Reference Guide, "RecordTypeInfo Class" and "DescribeSObjectResult Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      DescribeSObjectResult trip = Trip__c.SObjectType.getDescribe();
      RecordTypeInfo it = trip.getRecordTypeInfosByName().get('Day trip');
      System.debug(new List<Object>{it.getName(), it.getDeveloperName(), it.isActive(), it.isMaster(), trip.getRecordTypeInfos().size()});
      System.debug(new List<Object>{trip.getRecordTypeInfosById().containsKey(it.getRecordTypeId()), trip.getRecordTypeInfosByDeveloperName().containsKey('Day_Trip')});
      it = Campaign.SObjectType.getDescribe().getRecordTypeInfos()[0];
      System.debug(new List<Object>{it.isMaster(), it.isAvailable(), it.isDefaultRecordTypeMapping()});
    output: |
      (Day trip, Day_Trip, true, false, 2)
      (true, true)
      (true, true, true)
  record-types-as-properties:
    assumed: the getters in record-types can be read as properties
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      DescribeSObjectResult trip = Trip__c.SObjectType.getDescribe();
      RecordTypeInfo it = trip.recordTypeInfosByName.get('Day trip');
      System.debug(new List<Object>{it.name, it.developerName, it.active, it.master, trip.recordTypeInfos.size()});
      System.debug(new List<Object>{trip.recordTypeInfosById.containsKey(it.recordTypeId), trip.recordTypeInfosByDeveloperName.containsKey('Day_Trip')});
      it = Campaign.SObjectType.getDescribe().getRecordTypeInfos()[0];
      System.debug(new List<Object>{it.master, it.available, it.defaultRecordTypeMapping});
    output: |
      (Day trip, Day_Trip, true, false, 2)
      (true, true)
      (true, true, true)
  fields-by-method:
    assumed: getFields and getFieldSets give what fields and fieldSets do
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      DescribeSObjectResult trip = Trip__c.SObjectType.getDescribe();
      System.debug(new List<Object>{trip.getFields().getMap().get('Code__c'), trip.getFieldSets().getMap().get('Brief').getLabel()});
    output: (Code__c, In brief)
