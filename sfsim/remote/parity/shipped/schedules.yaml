setup: |
  public class Idle implements Schedulable { public void execute(SchedulableContext context) {} }
  String name = 'sfsim parity probe';
  String cron = '0 0 12 1 1 ? 2035';
  Id job = System.schedule(name, cron, new Idle());

probes:
  duplicate-name:
    documented: two schedules cannot share a name
    source: Apex Developer Guide, "Apex Scheduler"
    apex: System.schedule(name, cron, new Idle());
    expect: '! System.AsyncException: The Apex job named sfsim parity probe is already scheduled for execution.'
  duplicate-name-in-upper-case:
    assumed: letter case does not make a name new
    apex: System.schedule(name.toUpperCase(), cron, new Idle());
    expect: '! System.AsyncException: ... is already scheduled for execution.'
  duplicate-name-with-spaces:
    assumed: outer spaces do not make a name new
    apex: System.schedule(name + ' ', cron, new Idle());
    expect: '! System.AsyncException: ... is already scheduled for execution.'
  name-after-abort:
    assumed: an abort frees the name at once
    apex: |
      System.abortJob(job);
      System.debug(System.schedule(name, cron, new Idle()) != job);
    expect: 'true'
  paused-keeps-name:
    assumed: a paused schedule keeps its name
    apex: |
      System.pauseJobById(job);
      System.debug([SELECT State FROM CronTrigger WHERE Id = :job].State);
      System.schedule(name, cron, new Idle());
    expect: 'PAUSED | ! System.AsyncException: ... is already scheduled for execution.'
  new-schedule:
    documented: a new schedule waits, in its user's zone
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      CronTrigger found = [SELECT State, TimesTriggered, PreviousFireTime, TimeZoneSidKey, CronJobDetail.JobType FROM CronTrigger WHERE Id = :job];
      System.debug(new List<Object>{found.State, found.TimesTriggered, found.PreviousFireTime, found.CronJobDetail.JobType});
      System.debug(found.TimeZoneSidKey == UserInfo.getTimeZone().getID());
    expect: '[WAITING, 0, null, 7] | true'
  queued-row:
    assumed: a waiting schedule has a Queued row among the Apex jobs
    apex: |
      for (AsyncApexJob each : [SELECT JobType, Status FROM AsyncApexJob WHERE CronTriggerId = :job]) {
        System.debug(each.JobType + ' ' + each.Status);
      }
    expect: ScheduledApex Queued
  abort-removes-trigger:
    assumed: an abort removes the CronTrigger, and marks its Apex job Aborted
    apex: |
      Id row = [SELECT Id FROM AsyncApexJob WHERE CronTriggerId = :job].Id;
      System.abortJob(job);
      System.debug([SELECT COUNT() FROM CronTrigger WHERE Id = :job]);
      System.debug([SELECT Status FROM AsyncApexJob WHERE Id = :row].Status);
    expect: 0 | Aborted
  abort-twice:
    assumed: a schedule cannot be aborted twice
    apex: |
      System.abortJob(job);
      System.abortJob(job);
    expect: '! System.StringException: Job does not exist or is already aborted.'
  savepoint-drops-schedule:
    assumed: a rollback drops the schedules made since its savepoint
    apex: |
      Savepoint point = Database.setSavepoint();
      Id later = System.schedule(name + ' 2', cron, new Idle());
      Database.rollback(point);
      System.debug([SELECT COUNT() FROM CronTrigger WHERE Id = :later]);
    expect: '0'
