setup: |
  Id Acme = Database.insert(new Account(Name = 'Acme')).getId();
  Id Byron = Database.insert(new Contact(LastName = 'Byron', AccountId = Acme)).getId();
  insert new Task(Subject = 'Call', Status = 'Not Started', WhoId = Byron);
  insert new Task(Subject = 'Wrote', Status = 'Completed', WhoId = Byron);
  insert new Event(Subject = 'Met', StartDateTime = Datetime.valueOfGmt('2020-01-01 10:00:00'), DurationInMinutes = 30, WhatId = Acme);
  insert new Event(Subject = 'Visit', StartDateTime = Datetime.valueOfGmt('2030-01-01 10:00:00'), DurationInMinutes = 30, WhatId = Acme);

probes:
  account-open-activities-history:
    documented: an account's open activities and history include those of its contacts
    source: Object Reference, "OpenActivity"
    needs_empty: [Account]
    query: |
      SELECT (SELECT Subject, IsTask FROM OpenActivities ORDER BY Subject), (SELECT Subject FROM ActivityHistories ORDER BY Subject)
      FROM Account
    rows: '[Call/true, Visit/false]  [Met, Wrote]'
  contact-open-activities:
    documented: a contact has open activities
    source: Object Reference, "OpenActivity"
    needs_empty: [Contact]
    query: SELECT (SELECT Subject FROM OpenActivities) FROM Contact
    rows: '[Call]'
  openactivity-read-subquery:
    assumed: OpenActivity is read only in a subquery
    query: SELECT Subject FROM OpenActivity
    expect: '! INVALID_TYPE_FOR_OPERATION: ...entity type OpenActivity does not support query...'
