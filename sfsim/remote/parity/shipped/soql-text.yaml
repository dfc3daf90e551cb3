setup: |
  List<Account> rows = new List<Account>{
    new Account(Name = 'ab', BillingCity = 'Leeds', Industry = 'Other'),
    new Account(Name = 'A_', BillingCity = 'LEEDS', Industry = 'Banking'),
    new Account(Name = 'AC', BillingCity = 'Orl\u00e9ans', Industry = 'Utilities')};
  insert rows;
  List<String> names = new List<String>();
  String own = 'SELECT Name FROM Account WHERE Id IN :rows ';
  void show(List<Account> found) { for (Account each : found) names.add(each.Name); System.debug(names); }

probes:
  equals-ignores-case:
    documented: = ignores letter case
    source: SOQL and SOSL Reference, "Comparison Operators"
    apex: show(Database.query(own + 'AND Name = \'AB\''));
    expect: '[ab]'
  in-ignores-case:
    documented: IN ignores letter case
    source: SOQL and SOSL Reference, "Comparison Operators"
    apex: show(Database.query(own + 'AND Name IN (\'ac\')'));
    expect: '[AC]'
  accents-count:
    assumed: a letter differs from the same one with an accent
    apex: show(Database.query(own + 'AND BillingCity = \'Orleans\''));
    expect: '[]'
  like-underscore:
    documented: _ stands for one character
    source: SOQL and SOSL Reference, "Comparison Operators"
    apex: show(Database.query(own + 'AND BillingCity LIKE \'L_eds\' ORDER BY Name'));
    expect: '[ab, A_]'
  like-escape:
    documented: a backslash makes _ plain
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    apex: show(Database.query(own + 'AND Name LIKE \'a\\_\''));
    expect: '[A_]'
  like-list:
    assumed: LIKE with a list matches any of its patterns
    apex: |
      List<String> patterns = new List<String>{'%b', '%c'};
      show([SELECT Name FROM Account WHERE Id IN :rows AND Name LIKE :patterns ORDER BY Name]);
    expect: '[ab, AC]'
  order-by-upper-case:
    documented: English locales sort by the upper-cased text
    source: SOQL and SOSL Reference, "ORDER BY"
    apex: show(Database.query(own + 'ORDER BY Name'));
    expect: '[ab, AC, A_]'
  picklist-order:
    documented: a picklist sorts in its defined order
    source: SOQL and SOSL Reference, "ORDER BY"
    apex: show(Database.query(own + 'ORDER BY Industry'));
    expect: '[A_, AC, ab]'
  group-ignores-case:
    assumed: GROUP BY ignores letter case
    apex: System.debug([SELECT BillingCity FROM Account WHERE Id IN :rows GROUP BY BillingCity].size());
    expect: '2'
  count-distinct-ignores-case:
    assumed: COUNT_DISTINCT ignores letter case
    apex: System.debug([SELECT COUNT_DISTINCT(BillingCity) n FROM Account WHERE Id IN :rows][0].get('n'));
    expect: '2'
  names-take-schema-spelling:
    assumed: a result spells names as the schema does
    apex: |
      SObject found = Database.query('select nAmE from ACCOUNT where id in :rows limit 1');
      System.debug(new Set<String>(found.getPopulatedFieldsAsMap().keySet()).contains('Name'));
    expect: 'true'
  short-id:
    assumed: a filter takes an Id's 15-character form for its 18-character one
    apex: show(Database.query(own + 'AND Id = \'' + String.valueOf(rows[0].Id).left(15) + '\''));
    expect: '[ab]'
