# These commit. TAG is the class's unique name, and starts the name of every Account and schedule.
setup: |
  for (AsyncApexJob job : [SELECT Status, TotalJobItems, JobItemsProcessed, NumberOfErrors, ExtendedStatus
      FROM AsyncApexJob WHERE ApexClass.Name = 'TAG' AND JobType = 'BatchApex']) {
    System.debug(new List<Object>{job.Status, job.TotalJobItems, job.JobItemsProcessed, job.NumberOfErrors, job.ExtendedStatus});
  }
  void notes() {
    for (Account note : [SELECT BillingCity FROM Account WHERE Name = 'TAG note' ORDER BY BillingCity]) System.debug(note.BillingCity);
  }

probes:
  chunking:
    assumed: rows are fetched by the hundred, and each fetch is split by the batch size
    commit:
      job: &batch |
        public class TAG implements Database.Batchable<SObject>, Database.Stateful {
          public class PlannedException extends Exception {}
          String failAt;
          List<Integer> sizes = new List<Integer>();
          public static void run(Integer count, Integer size, String failAt) {
            List<Account> rows = new List<Account>();
            for (Integer i = 0; i < count; i++) rows.add(new Account(Name = 'TAG row', NumberOfEmployees = i));
            insert rows;
            TAG job = new TAG();
            job.failAt = failAt;
            Database.executeBatch(job, size);
          }
          public Database.QueryLocator start(Database.BatchableContext context) {
            if (failAt == 'start') throw new PlannedException('in start');
            return Database.getQueryLocator([SELECT NumberOfEmployees FROM Account WHERE Name = 'TAG row' ORDER BY NumberOfEmployees]);
          }
          public void execute(Database.BatchableContext context, List<SObject> scope) {
            sizes.add(scope.size() + Limits.getQueryRows());
            if (failAt == 'execute' && (Integer) scope[0].get('NumberOfEmployees') == 0) throw new PlannedException('in execute');
          }
          public void finish(Database.BatchableContext context) {
            String status = [SELECT Status FROM AsyncApexJob WHERE Id = :context.getJobId()].Status;
            insert new Account(Name = 'TAG note', BillingCity = status + ' ' + JSON.serialize(sizes));
            if (failAt == 'finish') throw new PlannedException('in finish');
          }
        }
      start: TAG.run(190, 75, '');
    apex: notes();
    expect: '[Completed, 4, 4, 0, null] | Completed [75,25,75,15]'
  no-rows:
    assumed: a batch without rows completes, and its finish runs
    commit: {job: *batch, start: "TAG.run(0, 200, '');"}
    apex: notes();
    expect: '[Completed, 0, 0, 0, null] | Completed []'
  chunk-fails:
    assumed: a failed chunk counts as processed and loses its state, and the job still completes
    commit: {job: *batch, start: "TAG.run(3, 2, 'execute');"}
    apex: notes();
    expect: '[Completed, 2, 2, 1, First error: in execute] | Completed [1]'
  start-fails:
    assumed: a batch whose start throws has failed, and its finish does not run
    commit: {job: *batch, start: "TAG.run(1, 200, 'start');"}
    apex: notes();
    expect: '[Failed, 0, 0, 1, First error: in start]'
  finish-fails:
    assumed: a batch whose finish throws has failed
    commit: {job: *batch, start: "TAG.run(1, 200, 'finish');"}
    apex: notes();
    expect: '[Failed, 1, 1, ..., First error: in finish]'
  deployment-lock:
    documented: a schedule locks its class against deployment
    source: Apex Developer Guide, "Apex Scheduler"
    commit:
      job: &scheduled |
        public class TAG implements Schedulable {
          public void execute(SchedulableContext context) {
            insert new Account(Name = 'TAG note', BillingCity = 'queries ' + Limits.getLimitQueries());
          }
        }
      start: System.schedule('TAG', '0 0 12 1 1 ? 2035', new TAG());
      redeploy: true
    apex: notes();
    expect: '[This schedulable class has jobs pending or in progress...]'
  firing:
    documented: a schedule fires with the limits of a synchronous transaction
    source: Apex Developer Guide, "Execution Governors and Limits"
    commit:
      job: *scheduled
      start: System.schedule('TAG', System.now().addSeconds(15).format('s m H d M ? yyyy'), new TAG());
      until: SELECT Id FROM Account WHERE Name = 'TAG note'
    apex: notes();
    expect: queries 100
