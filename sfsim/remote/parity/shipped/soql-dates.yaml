setup: |
  Date day = Date.today();
  List<Contact> rows = new List<Contact>();
  void add(String name, Date born) { rows.add(new Contact(LastName = name, Birthdate = born)); }
  for (Integer n : new List<Integer>{-3, -2, -1, 0, 1, 2, 3}) add('d' + n, day.addDays(n));
  insert rows;
  List<String> names = new List<String>();
  String own = 'SELECT LastName FROM Contact WHERE Id IN :rows AND ';
  String order = ' ORDER BY Birthdate';
  void show(List<Contact> found) { for (Contact each : found) names.add(each.LastName); System.debug(names); }

probes:
  last-n-days:
    documented: LAST_N_DAYS:n has today, and n days before it
    source: SOQL and SOSL Reference, "Date Formats and Date Literals in WHERE"
    apex: show(Database.query(own + 'Birthdate = LAST_N_DAYS:2' + order));
    expect: '[d-2, d-1, d0]'
  next-n-days:
    documented: NEXT_N_DAYS:n starts tomorrow
    source: SOQL and SOSL Reference, "Date Formats and Date Literals in WHERE"
    apex: show(Database.query(own + 'Birthdate = NEXT_N_DAYS:2' + order));
    expect: '[d1, d2]'
  n-days-ago:
    documented: N_DAYS_AGO:n is one day
    source: SOQL and SOSL Reference, "Date Formats and Date Literals in WHERE"
    apex: show(Database.query(own + 'Birthdate = N_DAYS_AGO:2'));
    expect: '[d-2]'
  before-range:
    documented: < a range is before its start
    source: SOQL and SOSL Reference, "Date Formats and Date Literals in WHERE"
    apex: show(Database.query(own + 'Birthdate < LAST_N_DAYS:2'));
    expect: '[d-3]'
  from-range:
    assumed: '>= a range is from its start'
    apex: show(Database.query(own + 'Birthdate >= NEXT_N_DAYS:2' + order));
    expect: '[d1, d2, d3]'
  up-to-range:
    assumed: <= a range is up to its end
    apex: show(Database.query(own + 'Birthdate <= LAST_N_DAYS:2' + order));
    expect: '[d-3, d-2, d-1, d0]'
  outside-range:
    assumed: '!= a range is on either side of it'
    apex: show(Database.query(own + 'Birthdate != LAST_N_DAYS:2' + order));
    expect: '[d-3, d1, d2, d3]'
  last-n-years:
    assumed: LAST_N_YEARS:n is n whole years, though the reference says n + 1
    apex: |
      rows.clear();
      for (Integer n = 0; n < 4; n++) add('y' + n, Date.newInstance(day.year() - n, 6, 1));
      insert rows;
      show(Database.query(own + 'Birthdate = LAST_N_YEARS:2' + order));
    expect: '[y2, y1]'
  last-n-days-ends-tonight:
    assumed: LAST_N_DAYS runs to the end of today, though the reference says to this second
    apex: |
      Task late = new Task(IsReminderSet = true, ReminderDateTime = Datetime.newInstance(day, Time.newInstance(23, 59, 0, 0)));
      insert late;
      System.debug([SELECT COUNT() FROM Task WHERE Id = :late.Id AND ReminderDateTime = LAST_N_DAYS:1]);
    expect: '1'
  day-in-week:
    documented: Sunday is day 1, and week 1 is the year's first seven days
    source: SOQL and SOSL Reference, "Date Functions"
    apex: |
      update new Contact(Id = rows[0].Id, Birthdate = Date.newInstance(2023, 1, 8));
      AggregateResult found = [SELECT DAY_IN_WEEK(Birthdate) d, WEEK_IN_YEAR(Birthdate) w FROM Contact
        WHERE Id = :rows[0].Id GROUP BY DAY_IN_WEEK(Birthdate), WEEK_IN_YEAR(Birthdate)];
      System.debug(found.get('d')); System.debug(found.get('w'));
    expect: 1 | 2
