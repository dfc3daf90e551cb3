needs_empty: [Query_Probe__c]
org:
  timezone: America/New_York
setup: |
  Id Oakland = Database.insert(new Account(Name = 'Oakland', AnnualRevenue = 1234567, BillingLatitude = 37.8044, BillingLongitude = -122.2712)).getId();
  insert new Account(Name = 'Angeles', AnnualRevenue = 10, BillingLatitude = 34.0522, BillingLongitude = -118.2437);
  insert new Account(Name = 'Nowhere');
  insert new Query_Probe__c(Name = 'a', Amount__c = 1234.5, Day__c = Date.valueOf('2027-03-09'), At__c = Datetime.valueOfGmt('2027-03-09 20:05:00'), Size__c = 'Small', Account__c = Oakland);
  insert new Query_Probe__c(Name = 'b', Day__c = Date.valueOf('2027-04-01'), Size__c = 'Small');

probes:
  format-follows-user-locale:
    documented: FORMAT follows the user's locale and zone
    source: SOQL and SOSL Reference, "FORMAT()"
    query: SELECT FORMAT(Amount__c), FORMAT(Day__c), FORMAT(At__c) FROM Query_Probe__c ORDER BY Name
    rows: |
      1,234.50  3/9/2027  3/9/2027, 3:05 PM
      null      4/1/2027  null
  format-alias-lets-field:
    documented: FORMAT with an alias lets a field stand twice
    source: SOQL and SOSL Reference, "FORMAT()"
    query: SELECT Day__c, FORMAT(Day__c) shown, FORMAT(Account__r.AnnualRevenue) FROM Query_Probe__c WHERE Name = 'a'
    rows: 2027-03-09  3/9/2027  $1,234,567.00
  format-selected-field-needs:
    documented: FORMAT of a selected field needs an alias
    source: SOQL and SOSL Reference, "FORMAT()"
    query: SELECT Day__c, FORMAT(Day__c) FROM Query_Probe__c
    expect: '! INVALID_FIELD: ...duplicate field selected: Day__c...'
  format-around-aggregate:
    documented: FORMAT around an aggregate
    source: SOQL and SOSL Reference, "FORMAT()"
    query: SELECT FORMAT(MIN(Day__c)) earliest FROM Query_Probe__c
    rows: 3/9/2027
  numbers-dates-times-formatted:
    assumed: only numbers, dates and times are formatted
    query: SELECT FORMAT(Name) FROM Query_Probe__c
    expect: '! INVALID_FIELD: ...field Name does not support function FORMAT...'
  tolabel-alias:
    documented: toLabel with an alias
    source: SOQL and SOSL Reference, "toLabel()"
    query: SELECT Size__c, toLabel(Size__c) label FROM Query_Probe__c WHERE Name = 'a'
    rows: Small  Small
  grouped-picklist-selected-label:
    assumed: a grouped picklist can be selected by its label
    query: SELECT toLabel(Size__c) label, COUNT(Id) FROM Query_Probe__c GROUP BY Size__c
    rows: Small  2
  distance-filters-miles:
    documented: DISTANCE filters in miles
    source: SOQL and SOSL Reference, "Location-Based SOQL Queries"
    needs_empty: [Account]
    query: SELECT Name FROM Account WHERE DISTANCE(BillingAddress, GEOLOCATION(37.7749, -122.4194), 'mi') < 340
    rows: Oakland
  distance-filters-sorts-kilometres:
    documented: DISTANCE filters and sorts in kilometres
    source: SOQL and SOSL Reference, "Location-Based SOQL Queries"
    needs_empty: [Account]
    query: |
      SELECT Name FROM Account WHERE DISTANCE(BillingAddress, GEOLOCATION(37.7749, -122.4194), 'km') > 13
      ORDER BY DISTANCE(BillingAddress, GEOLOCATION(34.0522, -118.2437), 'km')
    rows: |
      Angeles
      Oakland
  distance-takes-less-greater:
    documented: DISTANCE takes only < and >
    source: SOQL and SOSL Reference, "Location-Based SOQL Queries"
    query: SELECT Name FROM Account WHERE DISTANCE(BillingAddress, GEOLOCATION(1, 2), 'km') = 0
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...DISTANCE() supports only...'
  subquery-alias:
    assumed: a subquery may have an alias
    needs_empty: [Account]
    query: SELECT (SELECT Name FROM Query_Probes__r) Name FROM Account WHERE Name = 'Oakland'
    rows: '[a/@Oakland]'
  template-folder-developer-name:
    reported: a template's folder has a developer name
    source: github.com/bcgov/MoH-SAT, FolderUtility.cls
    needs_empty: [EmailTemplate]
    query: SELECT COUNT() FROM EmailTemplate WHERE Folder.DeveloperName = 'Faxes'
    rows: 0
