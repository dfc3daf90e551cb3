files:
  Job.cls: |
    public class Job implements Database.Batchable<Integer>, Queueable, Schedulable, Finalizer {
        static String typeOf(Id job) { return [SELECT JobType FROM AsyncApexJob WHERE Id = :job].JobType; }
        public Iterable<Integer> start(Database.BatchableContext context) { return new List<Integer>{1, 2, 3}; }
        public void execute(Database.BatchableContext context, List<Integer> scope) {
            System.debug(typeOf(context.getJobId()) + ' ' + scope.size() + ' ' + (context.getChildJobId() != null));
        }
        public void finish(Database.BatchableContext context) {}
        public void execute(QueueableContext context) {
            System.attachFinalizer(new Job());
            System.debug(typeOf(context.getJobId()) + ' ' + AsyncInfo.hasMaxStackDepth() + ' ' + AsyncInfo.getMinimumQueueableDelayInMinutes());
        }
        public void execute(FinalizerContext context) {
            System.debug('after ' + typeOf(context.getAsyncApexJobId()) + ' ' + String.isNotBlank(context.getRequestId()));
        }
        public void execute(SchedulableContext context) {
            System.debug([SELECT CronJobDetail.Name FROM CronTrigger WHERE Id = :context.getTriggerId()].CronJobDetail.Name);
        }
    }
  objects/Ping__e.object: <CustomObject><label>Ping</label><eventType>HighVolume</eventType></CustomObject>
  OnPing.trigger: |
    trigger OnPing on Ping__e (after insert) {
        EventBus.TriggerContext context = EventBus.TriggerContext.currentContext();
        context.setResumeCheckpoint(Trigger.new[0].ReplayId);
        System.debug(context.getResumeCheckpoint() == Trigger.new[0].ReplayId);
    }
  OnAccount.trigger: trigger OnAccount on Account (after insert, after undelete) { System.debug(Trigger.isUndelete); }
  Shout.cls: |
    public class Shout {
        public class Words { @InvocableVariable public String text; }
        @InvocableMethod public static List<Words> run(List<Words> given) {
            for (Words each : given) each.text = each.text.toUpperCase();
            return given;
        }
    }
  flows/Echo.flow-meta.xml: |
    <Flow><processType>AutoLaunchedFlow</processType><status>Active</status>
    <start><connector><targetReference>Add</targetReference></connector></start>
    <assignments><name>Add</name><assignmentItems><assignToReference>text</assignToReference><operator>Add</operator>
        <value><stringValue>!</stringValue></value></assignmentItems></assignments>
    <variables><name>text</name><dataType>String</dataType><isInput>true</isInput><isOutput>true</isOutput></variables></Flow>

probes:
  batch:
    documented: scheduleBatch takes a size, and a chunk knows its job
    source: Apex Reference Guide, "System Class" and "BatchableContext Interface"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.scheduleBatch(new Job(), 'Soon', 1, 2);
      -- advance 10m
    output: |
      BatchApex 2 true
      BatchApex 1 true
  delayed-queueable:
    documented: a delayed job waits, and it and its finalizer know the job
    source: Apex Reference Guide, "System Class" and "AsyncInfo Class" and "QueueableContext Interface"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.enqueueJob(new Job(), 5);
      -- advance 4m
      System.debug('still waiting');
      -- advance 5m
    output: |
      still waiting
      Queueable false 5
      after Queueable true
  pause-by-id:
    documented: a schedule is paused and resumed by its Id, and knows that Id when it fires
    source: Apex Reference Guide, "System Class" and "SchedulableContext Interface"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Id key = System.schedule('Hourly', '0 30 * * * ?', new Job());
      System.pauseJobById(key);
      System.debug([SELECT State FROM CronTrigger].State);
      -- next
      System.resumeJobById([SELECT Id FROM CronTrigger].Id);
      -- advance 10m
    output: |
      PAUSED
      Hourly
  purge-some:
    documented: purgeOldAsyncJobs removes no more jobs than it is told
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      for (Integer i = 0; i < 3; i++) System.abortJob(System.enqueueJob(new Job()));
      -- advance 48h
      System.debug(new List<Object>{System.purgeOldAsyncJobs(Date.today(), 2), [SELECT COUNT() FROM AsyncApexJob]});
    output: (2, 1)
  flex-queue:
    documented: jobs move within a test's flex queue
    source: Apex Reference Guide, "FlexQueue Class" and "Test Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      List<Id> held = Test.enqueueBatchJobs(8);
      List<Id> before = Test.getFlexQueueOrder();
      System.debug(new List<Object>{held.size(), before.size(), FlexQueue.moveJobToEnd(before[0]), FlexQueue.moveAfterJob(before[1], before[2])});
      System.debug(Test.getFlexQueueOrder() == new List<Id>{before[2], before[1], before[0]});
    output: |
      (8, 3, true, true)
      true
  signature-size:
    documented: a signature's size grows with what is added, up to its maximum
    source: Apex Reference Guide, "QueueableDuplicateSignature.Builder Class"
    apex: |
      QueueableDuplicateSignature.Builder builder = QueueableDuplicateSignature.builder();
      System.debug(builder.getSize());
      builder.addId(UserInfo.getUserId());
      System.debug(new List<Object>{builder.getSize() > 0, builder.getSize() + builder.getRemainingSize() == builder.getMaxSize()});
    output: |
      0
      (true, true)
  async-options:
    documented: AsyncOptions keeps what is set
    source: Apex Reference Guide, "AsyncOptions Class"
    apex: |
      AsyncOptions it = new AsyncOptions();
      it.MaximumQueueableStackDepth = 3;
      it.MinimumQueueableDelayInMinutes = 4;
      System.debug(new List<Object>{it.MaximumQueueableStackDepth, it.MinimumQueueableDelayInMinutes, it.DuplicateSignature});
    output: (3, 4, null)
  checkpoint:
    documented: an event trigger reads back its checkpoint
    source: Apex Reference Guide, "TriggerContext Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      EventBus.publish(new Ping__e());
      -- advance 1m
    output: true
  undelete-trigger:
    documented: isUndelete is true only for a restored record
    source: Apex Developer Guide, "Trigger Context Variables"
    only_in_sfsim: it needs a trigger
    apex: |
      Account a = new Account(Name = 'a');
      insert a; delete a; undelete a;
    output: |
      false
      true
  flow-interview:
    documented: an interview is made by name, runs, and gives its variables
    source: Apex Reference Guide, "Interview Class"
    only_in_sfsim: it uses Flow, which parity does not send
    apex: |
      Map<String, Object> inputs = new Map<String, Object>{'text' => 'hi'};
      for (Flow.Interview it : new List<Flow.Interview>{Flow.Interview.createInterview('Echo', inputs), Flow.Interview.createInterview(null, 'Echo', inputs)}) {
          it.start();
          System.debug(it.getVariableValue('text'));
      }
    output: |
      hi!
      hi!
  action:
    documented: an action runs its invocations, and each result has its inputs and outputs
    source: Apex Reference Guide, "Action Class" and "Action.Result Class"
    only_in_sfsim: it uses Invocable, which parity does not send
    apex: |
      Invocable.Action action = Invocable.Action.createCustomAction('apex', 'Shout').setInvocationParameter('text', 'dropped');
      action.clearInvocations().setInvocations(new List<Map<String, Object>>{new Map<String, Object>{'text' => 'a'}});
      for (Invocable.Action.Result it : action.addInvocation().setInvocationParameter('text', 'b').invoke()) {
          System.debug(new List<Object>{it.isSuccess(), it.getAction().getName(), it.getInvocationParameters().get('text'), it.getOutputParameters().get('text')});
      }
    output: |
      (true, Shout, a, A)
      (true, Shout, b, B)
  action-names:
    documented: an action gives its type, namespace and name
    source: Apex Reference Guide, "Action Class"
    only_in_sfsim: it uses Invocable, which parity does not send
    apex: |
      Invocable.Action custom = Invocable.Action.createCustomAction('apex', 'ns', 'Shout'), standard = Invocable.Action.createStandardAction('chatterPost');
      System.debug(new List<Object>{custom.getType(), custom.getNamespace(), custom.getName(), custom.isStandard(), standard.getType(), standard.isStandard()});
      System.debug(new List<Object>{Invocable.Action.createCustomAction('flow', 'ns', 'Echo', '1').getName(), Invocable.Action.createStandardAction('emailSimple', '1.0.0').getType()});
    output: |
      (apex, ns, Shout, false, chatterPost, true)
      (Echo, emailSimple)
  action-error:
    assumed: an action that throws gives an error in its result
    only_in_sfsim: it uses Invocable, which parity does not send
    apex: |
      Invocable.Action.Result it = Invocable.Action.createCustomAction('apex', 'Shout').setInvocationParameter('text', null).invoke()[0];
      System.debug(new List<Object>{it.isSuccess(), it.getErrors()[0].getCode(), it.getErrors()[0].getMessage().contains('de-reference a null')});
    output: (false, UNKNOWN_EXCEPTION, true)
