# These need the probe project. Its flows choose what to do by the record's name.
needs_flows: true
setup: |
  List<Flow_Probe__c> made(String name, Integer size) {
    List<Flow_Probe__c> rows = new List<Flow_Probe__c>();
    for (Integer i = 0; i < size; i++) rows.add(new Flow_Probe__c(Name = name));
    return rows;
  }
  Flow_Probe__c saved(Flow_Probe__c row) {
    insert row;
    return [SELECT Log__c, Amount__c FROM Flow_Probe__c WHERE Id = :row.Id];
  }
  Flow_Probe__c named(String name) { return saved(new Flow_Probe__c(Name = name)); }
  void events() {
    for (Flow_Probe__c row : [SELECT Log__c FROM Flow_Probe__c WHERE Name = 'event' ORDER BY Id]) System.debug(row.Log__c);
  }
  insert made('item', 3);

probes:
  formula-at-each-use:
    assumed: a formula is evaluated at each use
    apex: System.debug(named('value formula').Amount__c.intValue());
    expect: '12'
  record-copied:
    assumed: assigning a record copies it
    apex: System.debug(named('value copy').Log__c);
    expect: first
  null-in-order:
    assumed: null is not less than a number
    apex: System.debug(named('value null order').Log__c);
    expect: 'null'
  add-to-null:
    assumed: Add treats a null number as 0
    apex: System.debug(named('value null add').Amount__c.intValue());
    expect: '2'
  loop-over-null:
    assumed: a loop over a null collection does nothing
    apex: System.debug(named('value null loop').Log__c);
    expect: ended
  null-filter:
    assumed: a filter whose value is null matches blank fields, although the guide says that it fails the flow
    apex: |
      named('blank');
      System.debug(named('value null filter').Log__c);
    expect: blank
  empty-lookup:
    assumed: a triggered flow reads null across an empty lookup
    apex: System.debug(named('value empty lookup').Log__c);
    expect: '[]'
  prior-on-insert:
    assumed: $Record__Prior gives null on insert
    apex: System.debug(named('value prior').Log__c);
    expect: '[]'
  field-permissions:
    assumed: a triggered flow writes and reads a field that its user cannot see
    apex: System.debug(named('value hidden').Log__c);
    expect: written
  running-user:
    assumed: $User is the user who saves the record
    apex: System.debug(named('value user').Log__c == UserInfo.getUserName());
    expect: 'true'
  custom-error:
    assumed: a custom error's status code is FIELD_CUSTOM_VALIDATION_EXCEPTION
    apex: System.debug(Database.insert(made('value error', 1), false)[0].getErrors()[0].getStatusCode().name());
    expect: FIELD_CUSTOM_VALIDATION_EXCEPTION
  is-changed-on-insert:
    assumed: the entry condition Is Changed is false on insert
    apex: System.debug(saved(new Flow_Probe__c(Name = 'is changed', Amount__c = 1)).Log__c);
    expect: 'null'
  newly-met-on-insert:
    assumed: an insert starts a flow that runs only when a record is updated to meet its conditions
    apex: System.debug(named('newly met').Log__c);
    expect: started
  shared-rows:
    assumed: a row that several interviews ask for with the same filters counts once
    apex: |
      insert made('count shared', 2);
      System.debug(Limits.getQueryRows());
    expect: '3'
  first-record-rows:
    assumed: a Get Records that keeps only the first record counts only that row
    apex: |
      insert made('count first', 1);
      System.debug(Limits.getQueryRows());
    expect: '1'
  query-in-loop:
    assumed: interviews share each pass of a loop, so four loops of three passes take three queries, after one before them
    apex: |
      insert made('count loop', 4);
      System.debug(Limits.getQueries());
    expect: '4'
  subflow:
    assumed: interviews share a query in a subflow
    apex: |
      insert made('count subflow', 4);
      System.debug(Limits.getQueries());
    expect: '1'
  parent-field:
    assumed: entry conditions, and reading a parent's field through $Record, take no query
    apex: |
      Flow_Probe__c parent = new Flow_Probe__c(Name = 'parent');
      insert parent;
      insert new Flow_Probe__c(Name = 'count parent', Parent__c = parent.Id);
      System.debug(Limits.getQueries());
    expect: '0'
  filters-guard-record:
    assumed: filters on an update of $Record decide whether it is updated
    apex: |
      System.debug(saved(new Flow_Probe__c(Name = 'count guard', Amount__c = 1)).Log__c);
      System.debug(saved(new Flow_Probe__c(Name = 'count guard', Amount__c = 2)).Log__c);
    expect: updated | null
  order-of-groups:
    assumed: of interviews that wait at different elements, those that arrived first go first
    apex: |
      insert new List<Flow_Probe__c>{new Flow_Probe__c(Name = 'count right'), new Flow_Probe__c(Name = 'count left')};
      events();
    expect: right | left
  fault-fails-its-row:
    assumed: a fault without a fault path fails only its own record in a partial save
    apex: |
      List<Flow_Probe__c> rows = made('count fault', 1);
      rows.addAll(made('count left', 1));
      for (Database.SaveResult result : Database.insert(rows, false)) System.debug(result.isSuccess());
    expect: false | true
  flow-after-flow:
    assumed: a flow ends for all records before the next starts, and the next sees what it saved
    apex: |
      insert made('order', 2);
      events();
    expect: first | first | second saw new value | second saw new value
  before-delete-order:
    assumed: a before-delete flow runs ahead of the before delete trigger
    apex: |
      delete named('delete');
      events();
    expect: flow | trigger
  recursion-by-record:
    assumed: in one recursive statement, after-save flows skip only the record whose own save is still open
    apex: |
      Id other = named('recursion other').Id;
      Id own = saved(new Flow_Probe__c(Name = 'recursion open', Parent__c = other)).Id;
      update new Flow_Probe__c(Id = own, Amount__c = 1);
      events();
    expect: recursion other | recursion open
  scheduled-by-deployment:
    assumed: deploying an active scheduled flow makes a CronTrigger of type 6, named for the flow and its version
    apex: |
      for (CronTrigger job : [SELECT CronJobDetail.Name, CronJobDetail.JobType FROM CronTrigger WHERE CronJobDetail.Name LIKE 'Flow_Probe_Schedule%']) {
        System.debug(job.CronJobDetail.Name.substringAfter('-').isNumeric());
        System.debug(job.CronJobDetail.JobType);
      }
    expect: true | 6
