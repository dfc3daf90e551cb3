files:
  Sweep.cls: |
    public class Sweep implements Database.Batchable<SObject>, Schedulable {
        public Database.QueryLocator start(Database.BatchableContext context) {
            return Database.getQueryLocator('SELECT Id FROM Account');
        }
        public void execute(Database.BatchableContext context, List<SObject> scope) {
            System.debug(scope.size() + ' ' + System.isBatch() + ' ' + Limits.getLimitQueries());
        }
        public void finish(Database.BatchableContext context) {}
        public void execute(SchedulableContext context) {
            System.debug(System.isScheduled() + ' ' + Request.getCurrent().getQuiddity());
        }
    }
  Chain.cls: |
    public class Chain implements Queueable, Finalizer {
        public void execute(QueueableContext context) {
            System.attachFinalizer(this);
            System.debug(AsyncInfo.getCurrentQueueableStackDepth() + ' of ' + AsyncInfo.getMaximumQueueableStackDepth());
            System.enqueueJob(new Chain());
        }
        public void execute(FinalizerContext context) {
            System.debug(context.getResult() + ' ' + context.getException()?.getTypeName());
        }
    }
  objects/Ping__e/Ping__e.object-meta.xml: '<CustomObject><label>Ping</label><eventType>HighVolume</eventType></CustomObject>'
  OnPing.trigger: |
    trigger OnPing on Ping__e (after insert) {
        EventBus.TriggerContext context = EventBus.TriggerContext.currentContext();
        System.debug(Trigger.size + ' ' + context.retries + ' ' + context.lastError);
        if (context.retries == 0 && Trigger.size == 2) throw new EventBus.RetryableException('later');
        context.setResumeCheckpoint(Trigger.new[0].ReplayId);
    }
  Keeper.cls: |
    public class Keeper implements Queueable {
        Object kept;
        public Keeper(Object kept) { this.kept = kept; }
        public void execute(QueueableContext context) {}
    }

probes:
  executebatch-takes-size:
    documented: executeBatch takes a size
    source: Apex Developer Guide, "Use Batch Apex"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new List<Account>{new Account(Name = 'a'), new Account(Name = 'b'), new Account(Name = 'c')};
      Database.executeBatch(new Sweep(), 2);
      -- advance 1m
    output: |
      2 true 200
      1 true 200
  paused-schedule-misses-times:
    documented: a paused schedule misses its times, and runs once when resumed
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.schedule('sweep', '0 30 * * * ?', new Sweep());
      System.pauseJobByName('sweep');
      -- advance 3h
      System.resumeJobByName('sweep');
      -- advance 1m
      System.abortJob([SELECT Id FROM CronTrigger].Id);
      -- advance 3h
      System.debug([SELECT COUNT() FROM CronTrigger]);
    output: |
      true SCHEDULED
      0
  schedulebatch-waits-minutes:
    documented: scheduleBatch waits its minutes
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new Account(Name = 'a');
      System.scheduleBatch(new Sweep(), 'soon', 10);
      -- advance 9m
      System.debug('waiting');
      -- advance 2m
    output: |
      waiting
      1 true 200
  chain-ends-maximum-depth:
    documented: a chain ends at its maximum depth, and the finalizer sees why
    source: Apex Developer Guide, "Queueable Apex"
    only_in_sfsim: it takes more than one transaction
    apex: |
      AsyncOptions options = new AsyncOptions();
      options.MaximumQueueableStackDepth = 2;
      System.enqueueJob(new Chain(), options);
      -- advance 1m
    output: |
      1 of 2
      2 of 2
      ! System.AsyncException: Maximum stack depth has been reached.
      SUCCESS null
      UNHANDLED_EXCEPTION System.AsyncException
  two-waiting-jobs-cannot:
    documented: two waiting jobs cannot share a signature
    source: Apex Developer Guide, "Detecting Duplicate Queueable Jobs"
    only_in_sfsim: it needs the class Chain
    apex: |
      AsyncOptions options = new AsyncOptions();
      options.DuplicateSignature = new QueueableDuplicateSignature.Builder().addInteger(7).addString('a').build();
      System.enqueueJob(new Chain(), options);
      System.enqueueJob(new Chain(), options);
    output: '! System.DuplicateMessageException: Attempt to enqueue job with duplicate queueable signature'
  flexqueue-says-whether-job:
    documented: FlexQueue says whether a job moved
    source: Apex Reference Guide, "FlexQueue Class"
    only_in_sfsim: it needs the class Sweep
    apex: |
      Id first = Database.executeBatch(new Sweep());
      Id second = Database.executeBatch(new Sweep());
      System.debug(FlexQueue.moveJobToFront(first) + ' ' + FlexQueue.moveBeforeJob(second, first));
    output: false true
  purgeoldasyncjobs-removes-jobs-ended:
    documented: purgeOldAsyncJobs removes the jobs that ended before a day
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Database.executeBatch(new Sweep());
      -- advance 1d
      System.debug(System.purgeOldAsyncJobs(Date.today() - 1) + ' ' + System.purgeOldAsyncJobs(Date.today()));
    output: 0 1
  event-trigger-retried-resumes:
    documented: an event trigger is retried, and resumes after its checkpoint
    source: Apex Reference Guide, "TriggerContext Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.debug(EventBus.publish(new List<Ping__e>{new Ping__e(), new Ping__e()})[1].isSuccess());
      -- advance 1h
    output: |
      true
      2 0 null
      ! EventBus.RetryableException: later
      2 1 later
      1 ...
  job-cannot-keep-emails:
    assumed: a job cannot keep emails
    only_in_sfsim: it needs the class Keeper
    apex: System.enqueueJob(new Keeper(new List<Messaging.Email>{new Messaging.SingleEmailMessage()}));
    output: '! System.SerializationException: Not Serializable: Messaging.SingleEmailMessage'
  job-cannot-keep-version:
    assumed: a job cannot keep a Version
    only_in_sfsim: it needs the class Keeper
    apex: System.enqueueJob(new Keeper(new Version(1, 0)));
    output: '! System.SerializationException: Not Serializable: System.Version'
