org:
  timezone: America/New_York

probes:
  date:
    documented: a Date's parts, and the start of its month
    source: Apex Reference Guide, "Date Class"
    apex: |
      Date day = Date.newInstance(2028, 3, 2);
      System.debug(new List<Object>{day.year(), day.dayOfYear(), day.isSameDay(Date.newInstance(2028, 3, 2)), day.isSameDay(day + 1)});
      System.debug(new List<Object>{String.valueOf(day.toStartOfMonth()), Date.valueOf((Object) day) == day});
    output: |
      (2028, 62, true, false)
      (2028-03-01, true)
  datetime-gmt:
    documented: a Datetime's parts in GMT, and adding to it
    source: Apex Reference Guide, "Datetime Class"
    apex: |
      Datetime moment = Datetime.newInstance(86400000L * 365 + 3723004);
      System.debug(new List<Object>{moment.yearGmt(), moment.monthGmt(), moment.dayGmt(), moment.minuteGmt(), moment.secondGmt(), moment.millisecondGmt(), moment.dayOfYearGmt()});
      System.debug(new List<Object>{String.valueOf(moment.dateGmt()), moment.timeGmt(), moment.getTime(), Datetime.valueOf((Object) moment) == moment});
      System.debug(new List<Object>{moment.addMinutes(58), moment.addSeconds(-4)});
      Datetime noon = Datetime.newInstanceGmt(2027, 1, 15, 12, 0, 0);
      System.debug(new List<Object>{noon.addMonths(1), noon.addYears(-1)});
    output: |
      (1971, 1, 1, 2, 3, 4, 1)
      (1971-01-01, 01:02:03.004Z, 31539723004, true)
      (1971-01-01 02:00:03, 1971-01-01 01:01:59)
      (2027-02-15 12:00:00, 2026-01-15 12:00:00)
  datetime-local:
    documented: a Datetime made from local parts gives them back, in any zone
    source: Apex Reference Guide, "Datetime Class"
    apex: |
      Datetime late = Datetime.newInstance(Date.newInstance(2027, 12, 31), Time.newInstance(23, 58, 57, 0));
      System.debug(new List<Object>{late.year(), late.month(), late.day(), late.minute(), late.second(), late.millisecond(), late.dayOfYear()});
      System.debug(new List<Object>{String.valueOf(late.date()), late.time()});
      System.debug(new List<Object>{late.isSameDay(Datetime.newInstance(2027, 12, 31)), late.isSameDay(late.addMinutes(2))});
    output: |
      (2027, 12, 31, 58, 57, 0, 365)
      (2027-12-31, 23:58:57.000Z)
      (true, false)
  time:
    documented: a Time's parts, and adding to it
    source: Apex Reference Guide, "Time Class"
    apex: |
      Time at = Time.newInstance(10, 20, 30, 400);
      System.debug(new List<Object>{at.hour(), at.minute(), at.second(), at.millisecond()});
      System.debug(new List<Object>{at.addHours(2), at.addMinutes(45), at.addSeconds(-31), at.addMilliseconds(600)});
    output: |
      (10, 20, 30, 400)
      (12:20:30.400Z, 11:05:30.400Z, 10:19:59.400Z, 10:20:31.000Z)
  business-hours:
    documented: within hours that are always open, time adds plainly and the next start is at once
    source: Apex Reference Guide, "BusinessHours Class"
    apex: |
      Id always = [SELECT Id FROM BusinessHours WHERE IsDefault = true].Id;
      Datetime start = Datetime.newInstanceGmt(2027, 1, 9, 23, 0, 0);
      System.debug(new List<Object>{BusinessHours.addGmt(always, start, 7200000L), BusinessHours.nextStartDate(always, start)});
    output: (2027-01-10 01:00:00, 2027-01-09 23:00:00)
