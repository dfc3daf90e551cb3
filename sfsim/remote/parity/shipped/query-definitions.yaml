needs_empty: [Query_Probe__c]

probes:
  entitydefinition-row-each-object:
    documented: EntityDefinition has a row for each object
    source: Tooling API, "EntityDefinition"
    query: |
      SELECT QualifiedApiName, DeveloperName, IsCustomSetting FROM EntityDefinition
      WHERE QualifiedApiName IN ('query_probe__c', 'WorkOrder', 'Noquery_probe__c') ORDER BY Label
    rows: |
      Query_Probe__c  Query_Probe  false
      WorkOrder       WorkOrder    false
  fielddefinition-datatype-setup-shows:
    documented: FieldDefinition's DataType is as Setup shows it
    source: Tooling API, "FieldDefinition"
    query: |
      SELECT QualifiedApiName, DataType FROM FieldDefinition
      WHERE EntityDefinition.QualifiedApiName = 'Query_Probe__c' AND QualifiedApiName LIKE 'A%' ORDER BY QualifiedApiName
    rows: |
      Account__c  Lookup(Account)
      Amount__c   Number(16, 2)
      At__c       Date/Time
  entitydefinition-fields-child-relationship:
    documented: an EntityDefinition's fields are a child relationship
    source: Tooling API, "EntityDefinition"
    query: |
      SELECT KeyPrefix, (SELECT Label FROM Fields WHERE DeveloperName = 'Site') FROM EntityDefinition
      WHERE DeveloperName = 'Account'
    rows: 001  [Account Site]
  entityparticle-parts-address:
    documented: EntityParticle has the parts of an address
    source: Tooling API, "EntityParticle"
    query: |
      SELECT DataType, FieldDefinition.QualifiedApiName FROM EntityParticle
      WHERE EntityDefinitionId = 'Account' AND Name = 'BillingCity'
    rows: string  BillingAddress
  fielddefinition-address-field:
    documented: FieldDefinition has an address as one field
    source: Tooling API, "EntityParticle"
    query: SELECT COUNT() FROM FieldDefinition WHERE EntityDefinitionId = 'Account' AND QualifiedApiName LIKE 'Billing%'
    rows: 1
  fielddefinition-needs-filter-object:
    assumed: FieldDefinition needs a filter on its object
    query: SELECT Label FROM FieldDefinition WHERE QualifiedApiName = 'Name'
    expect: '! MALFORMED_QUERY: ...FieldDefinition: a filter on a reified column is required [EntityDefinitionId,DurableId]...'
  userrecordaccess-needs-filter-user:
    assumed: UserRecordAccess needs a filter on its user
    query: SELECT RecordId FROM UserRecordAccess WHERE HasReadAccess = true
    expect: '! MALFORMED_QUERY: ...Where clauses must contain UserId = [single ID]...'
