setup: |
  List<Account> rows = new List<Account>{
    new Account(Name = 'A', BillingCity = 'Leeds', NumberOfEmployees = 3),
    new Account(Name = 'B', BillingCity = 'York', NumberOfEmployees = 9),
    new Account(Name = 'N')};
  insert rows;
  String noText; Integer noNumber; List<String> none = new List<String>();
  List<String> names = new List<String>();
  String own = 'SELECT Name FROM Account WHERE Id IN :rows ';
  void show(List<Account> found) { for (Account each : found) names.add(each.Name); System.debug(names); }

probes:
  equals-null:
    documented: = null finds the empty rows
    source: SOQL and SOSL Reference, "Use null in WHERE"
    apex: show(Database.query(own + 'AND BillingCity = null'));
    expect: '[N]'
  not-equals-null:
    documented: '!= null finds the filled rows'
    source: SOQL and SOSL Reference, "Use null in WHERE"
    apex: show(Database.query(own + 'AND BillingCity != null ORDER BY Name'));
    expect: '[A, B]'
  equals:
    assumed: = does not match an empty field
    apex: show(Database.query(own + 'AND BillingCity = \'Leeds\''));
    expect: '[A]'
  not-equals:
    assumed: '!= matches an empty field'
    apex: show(Database.query(own + 'AND BillingCity != \'Leeds\' ORDER BY Name'));
    expect: '[B, N]'
  like:
    assumed: LIKE does not match an empty field
    apex: show(Database.query(own + 'AND BillingCity LIKE \'L%\''));
    expect: '[A]'
  not-in:
    assumed: NOT IN matches an empty field
    apex: show(Database.query(own + 'AND BillingCity NOT IN (\'Leeds\') ORDER BY Name'));
    expect: '[B, N]'
  negated-equals:
    assumed: NOT over = matches an empty field
    apex: show(Database.query(own + 'AND (NOT BillingCity = \'Leeds\') ORDER BY Name'));
    expect: '[B, N]'
  negated-like:
    assumed: NOT over LIKE matches an empty field
    apex: show(Database.query(own + 'AND (NOT BillingCity LIKE \'L%\') ORDER BY Name'));
    expect: '[B, N]'
  in-with-null:
    assumed: a null in an IN list matches an empty field
    apex: show(Database.query(own + 'AND BillingCity IN (\'Leeds\', null) ORDER BY Name'));
    expect: '[A, N]'
  not-in-with-null:
    assumed: a null in a NOT IN list rules out only the empty rows
    apex: show(Database.query(own + 'AND BillingCity NOT IN (\'Leeds\', null)'));
    expect: '[B]'
  less-than:
    assumed: < does not match an empty number
    apex: show(Database.query(own + 'AND NumberOfEmployees < 5'));
    expect: '[A]'
  negated-greater-than:
    assumed: NOT over > matches an empty number
    apex: show(Database.query(own + 'AND (NOT NumberOfEmployees > 5) ORDER BY Name'));
    expect: '[A, N]'
  empty-text:
    assumed: an empty string stands for null
    apex: show(Database.query(own + 'AND BillingCity = \'\''));
    expect: '[N]'
  null-bind:
    assumed: a bind that holds null finds the empty rows
    apex: show(Database.query(own + 'AND BillingCity = :noText'));
    expect: '[N]'
  at-least-null-bind:
    assumed: '>= a null bind matches every row'
    apex: show(Database.query(own + 'AND NumberOfEmployees >= :noNumber ORDER BY Name'));
    expect: '[A, B, N]'
  greater-than-null:
    assumed: a number cannot be compared with the literal null by >
    apex: show(Database.query(own + 'AND NumberOfEmployees > null'));
    expect: '! System.QueryException: ...'
  in-empty-bind:
    assumed: IN an empty list matches nothing
    apex: show(Database.query(own + 'AND BillingCity IN :none'));
    expect: '[]'
  not-in-empty-bind:
    assumed: NOT IN an empty list matches everything
    apex: show(Database.query(own + 'AND BillingCity NOT IN :none ORDER BY Name'));
    expect: '[A, B, N]'
  order-ascending:
    documented: nulls sort first
    source: SOQL and SOSL Reference, "ORDER BY"
    apex: show(Database.query(own + 'ORDER BY BillingCity'));
    expect: '[N, A, B]'
  order-descending:
    assumed: nulls sort first with DESC too
    apex: show(Database.query(own + 'ORDER BY BillingCity DESC'));
    expect: '[N, B, A]'
  order-nulls-last:
    documented: NULLS LAST moves them to the end
    source: SOQL and SOSL Reference, "ORDER BY"
    apex: show(Database.query(own + 'ORDER BY BillingCity NULLS LAST'));
    expect: '[A, B, N]'
  missing-parent:
    documented: a missing parent's field filters as null
    source: SOQL and SOSL Reference, "null Values in Lookup Relationships and Outer Joins"
    apex: show(Database.query(own + 'AND Parent.Name = null ORDER BY Name'));
    expect: '[A, B, N]'
  anti-join:
    assumed: a null among a subquery's values does not empty an anti-join
    apex: |
      List<Contact> people = new List<Contact>{new Contact(LastName = 'P', AccountId = rows[0].Id), new Contact(LastName = 'Q')};
      insert people;
      show(Database.query(own + 'AND Id NOT IN (SELECT AccountId FROM Contact WHERE Id IN :people) ORDER BY Name'));
    expect: '[B, N]'
