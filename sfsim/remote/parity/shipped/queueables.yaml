setup: |
  public class Idle implements Queueable { public void execute(QueueableContext context) {} }
  Id first = System.enqueueJob(new Idle());

probes:
  too-many:
    documented: the 51st queueable ends the transaction
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: for (Integer i = 0; i < 50; i++) System.enqueueJob(new Idle());
    expect: '! System.LimitException: Too many queueable jobs added to the queue: 51'
  abort-refunds-nothing:
    assumed: aborting a queueable does not give its count back
    apex: |
      System.abortJob(first);
      System.debug(Limits.getQueueableJobs());
    expect: '1'
  delay:
    assumed: the text for a delay past ten minutes
    apex: System.enqueueJob(new Idle(), 11);
    expect: '! System.InvalidParameterValueException: Delay must be less than or equal to 10 minutes'
