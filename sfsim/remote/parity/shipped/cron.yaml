# The first schedule shows that the org takes a job whose class is declared in the block.
setup: |
  public class Idle implements Schedulable { public void execute(SchedulableContext context) {} }
  System.schedule('sfsim parity setup', '0 0 12 1 1 ? 2035', new Idle());
  void show(String cron) {
    Id job = System.schedule('sfsim parity probe', cron, new Idle());
    System.debug([SELECT NextFireTime FROM CronTrigger WHERE Id = :job].NextFireTime.format('yyyy-MM-dd HH:mm'));
  }

probes:
  minute-step:
    assumed: minutes take no operator
    apex: |
      show('0 0/5 * * * ?');
    expect: '! System.StringException: Seconds and minutes must be specified as integers: 0 0/5 * * * ?'
  minute-range:
    assumed: the text for a minute past 59
    apex: |
      show('0 60 1 * * ?');
    expect: '! System.StringException: Minute and Second values must be between 0 and 59'
  hour-range:
    assumed: the text for an hour past 23
    apex: |
      show('0 0 24 * * ?');
    expect: '! System.StringException: Hour values must be between 0 and 23'
  day-range:
    assumed: the text for a day past 31
    apex: |
      show('0 0 1 32 * ?');
    expect: '! System.StringException: Day of month values must be between 1 and 31'
  month-range:
    assumed: the text for a month past 12
    apex: |
      show('0 0 1 1 13 ?');
    expect: '! System.StringException: Month values must be between 1 and 12'
  weekday-range:
    assumed: the text for a weekday past 7
    apex: |
      show('0 0 1 ? * 8');
    expect: '! System.StringException: Day-of-Week values must be between 1 and 7'
  five-fields:
    assumed: the text for a Unix expression
    apex: |
      show('0 1 * * *');
    expect: '! System.StringException: Unexpected end of expression.'
  both-days:
    assumed: one day field has to be ?
    apex: |
      show('0 0 1 * * *');
    expect: '! System.StringException: Support for specifying both a day-of-week AND a day-of-month parameter is not implemented.'
  neither-day:
    assumed: only one day field may be ?
    apex: |
      show('0 0 1 ? * ?');
    expect: '! System.StringException: ...can only be specified for Day-of-Month -OR- Day-of-Week.'
  sixth-weekday:
    assumed: a month has no sixth Monday
    apex: |
      show('0 0 1 ? * 2#6');
    expect: '! System.StringException: ...'
  past-year:
    reported: a time in the past never fires
    source: github.com/zachelrath/Relax, issue 15
    apex: |
      show('0 0 1 1 1 ? 2020');
    expect: '! System.AsyncException: Based on configured schedule, the given trigger ... will never fire.'
  thirtieth-of-february:
    assumed: a day that does not exist never fires
    apex: |
      show('0 0 1 30 2 ? 2035');
    expect: '! System.AsyncException: Based on configured schedule, the given trigger ... will never fire.'
  weekday-one:
    documented: weekday 1 is Sunday
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      show('0 0 12 ? 1 1 2035');
    expect: '2035-01-07 12:00'
  last-day:
    documented: L is the month's last day
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      show('0 0 12 L 2 ? 2036');
    expect: '2036-02-29 12:00'
  last-weekday:
    documented: LW is the month's last working day
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      show('0 0 12 LW 3 ? 2035');
    expect: '2035-03-30 12:00'
  nearest-weekday:
    documented: 1W on a Saturday is Monday the 3rd
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      show('0 0 12 1W 9 ? 2035');
    expect: '2035-09-03 12:00'
  last-friday:
    documented: 6L is the last Friday
    source: Apex Developer Guide, "Apex Scheduler"
    apex: |
      show('0 0 12 ? 1 6L 2035');
    expect: '2035-01-26 12:00'
  fifth-friday:
    assumed: a month without the day is skipped
    apex: |
      show('0 0 12 ? * 6#5 2035');
    expect: '2035-03-30 12:00'
  month-without-day:
    assumed: a month without a 31st is skipped
    apex: |
      show('0 0 12 31 2-5 ? 2035');
    expect: '2035-03-31 12:00'
  hours-wrap:
    assumed: a range of hours may pass midnight
    apex: |
      show('0 0 22-2 2 1 ? 2035');
    expect: '2035-01-02 00:00'
  weekdays-wrap:
    assumed: a range of weekdays may pass Saturday
    apex: |
      show('0 0 12 ? 1 FRI-MON 2035');
    expect: '2035-01-01 12:00'
  star-step:
    assumed: a step from * starts at the field's lowest value
    apex: |
      show('0 0 12 */5 1 ? 2035');
    expect: '2035-01-01 12:00'
  names-in-lower-case:
    assumed: names ignore letter case
    apex: |
      show('0 0 12 ? feb tue 2035');
    expect: '2035-02-06 12:00'
