files:
  objects/Trip__c.object: |
    <CustomObject><label>Trip</label>
    <fields><fullName>Abroad__c</fullName><label>Abroad</label><type>Checkbox</type><defaultValue>false</defaultValue></fields>
    <fields><fullName>Code__c</fullName><label>Code</label><type>Text</type><length>9</length><required>true</required></fields>
    <fields><fullName>Map__c</fullName><label>Map</label><type>Text</type><formula>HYPERLINK("/map", Code__c)</formula></fields>
    <fields><fullName>Story__c</fullName><label>Story</label><type>Html</type><length>999</length></fields>
    <fields><fullName>Visa__c</fullName><label>Visa</label><type>Picklist</type><valueSet>
        <controllingField>Abroad__c</controllingField>
        <valueSetDefinition><value><fullName>Work</fullName></value></valueSetDefinition>
        <valueSettings><controllingFieldValue>checked</controllingFieldValue><valueName>Work</valueName></valueSettings>
    </valueSet></fields>
    </CustomObject>

probes:
  dependent-picklist-names-controller:
    documented: a dependent picklist names its controller
    source: Apex Reference Guide, "DescribeFieldResult Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      Schema.DescribeFieldResult visa = Trip__c.Visa__c.getDescribe();
      System.debug(visa.isDependentPicklist() + ' ' + visa.getController() + ' ' + Trip__c.Code__c.getDescribe().getController());
    output: true Abroad__c null
  required-field-no-permissions:
    documented: a required field has no permissions, and rich text or a formula that makes a link is HTML
    source: Apex Reference Guide, "DescribeFieldResult Class"
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      System.debug(Trip__c.Code__c.getDescribe().isPermissionable() + ' ' + Trip__c.Abroad__c.getDescribe().permissionable);
      System.debug(Trip__c.Map__c.getDescribe().isHtmlFormatted() + ' ' + Trip__c.Code__c.getDescribe().isHtmlFormatted());
      System.debug(Trip__c.Story__c.getDescribe().isHtmlFormatted());
    output: |
      false true
      true false
      true
  new-org-tracks-feeds:
    assumed: a new org tracks the feeds of accounts, but not those of events or custom objects
    only_in_sfsim: it needs the custom object or field Trip__c
    apex: |
      System.debug(Schema.SObjectType.Account.isFeedEnabled() + ' ' + Schema.SObjectType.Event.isFeedEnabled());
      System.debug(Schema.SObjectType.Trip__c.isFeedEnabled());
    output: |
      true false
      false
  history-share-names-object:
    documented: a history or a share names the object that it belongs to
    source: Apex Reference Guide, "DescribeSObjectResult Class"
    only_in_sfsim: it uses AccountShare, which parity does not send
    apex: |
      for (Schema.SObjectType each : new List<Schema.SObjectType>{ AccountHistory.SObjectType, AccountShare.SObjectType, Account.SObjectType }) {
          System.debug(each.getDescribe().getAssociateEntityType() + ' ' + each.getDescribe().getAssociateParentEntity());
      }
    output: |
      History Account
      Share Account
      null null
  standard-picklist-whose-values:
    assumed: a standard picklist whose values sfsim lacks has those of the org's records
    apex: 'for (Schema.PicklistEntry each : User.LocaleSidKey.getDescribe().getPicklistValues()) System.debug(each.getValue());'
    output: en_US
