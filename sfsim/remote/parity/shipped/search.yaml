setup: |
  Id Tools = Database.insert(new Account(Name = 'Acme Tools', Phone = '(415) 555-0101', Industry = 'Energy', Description = 'Monday meeting about rivets')).getId();
  insert new Account(Name = 'Acme Foods', Industry = 'Retail', Description = 'The meeting on Monday');
  insert new Account(Name = 'Birch & Sons', Phone = '4155550199', Industry = 'Energy');
  insert new Account(Name = 'Café Johannes', Description = '1+1 offer');
  insert new Contact(LastName = 'Smith', FirstName = 'John', Email = 'john.smith@birch.example');
  insert new Contact(LastName = 'Jones', FirstName = 'Joan', Email = 'joan@mail.example', AccountId = Tools);
  insert new Contact(LastName = 'Johnson', FirstName = 'Jon');
  Id Gone = Database.insert(new Contact(LastName = 'Gone', FirstName = 'John')).getId();
  Database.delete(Gone);

probes:
  any-letter-case-objects:
    documented: any letter case, and objects come in the order named
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {BIRCH} RETURNING Contact(LastName), Account(Name)
    rows: |
      Contact  Smith
      Account  Birch & Sons
  term-matches-whole-word:
    documented: a term matches a whole word; deleted records are not found
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {john} RETURNING Contact(LastName)
    rows: Contact  Smith
  star-stands-any-characters:
    documented: '* stands for any characters'
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {john*} RETURNING Contact(LastName ORDER BY LastName)
    rows: |
      Contact  Johnson
      Contact  Smith
  question-mark-stands-character:
    documented: '? stands for one character'
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {jo?n} RETURNING Contact(FirstName ORDER BY FirstName), Account(Name)
    rows: |
      Contact  Joan
      Contact  John
  wildcard-follow-first-letter:
    documented: a wildcard may follow the first letter
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {s*th} RETURNING Contact(LastName)
    rows: Contact  Smith
  default-across-fields:
    documented: AND is the default, across fields
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {monday acme foods} RETURNING Account(Name)
    rows: Account  Acme Foods
  phrase-keeps-order:
    documented: a phrase keeps its order
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {"monday meeting"} RETURNING Account(Name)
    rows: Account  Acme Tools
  not-binds-before:
    documented: AND NOT binds before OR
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme and not rivets OR sons} RETURNING Account(Name ORDER BY Name)
    rows: |
      Account  Acme Foods
      Account  Birch & Sons
  parentheses-bind-first:
    documented: parentheses bind first
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme AND NOT (rivets OR sons)} RETURNING Account(Name)
    rows: Account  Acme Foods
  reserved-character-escaped:
    documented: a reserved character is escaped
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {1\+1} RETURNING Account(Name)
    rows: Account  Café Johannes
  reserved-character-without-escape:
    documented: a reserved character without its escape is refused
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {1+1} RETURNING Account
    expect: '! MALFORMED_QUERY: ...mismatched character ''+''...'
  phrase-must-closed:
    documented: a phrase must be closed
    source: SOQL and SOSL Reference, "FIND {SearchQuery}"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {"john smith} RETURNING Contact
    expect: '! MALFORMED_QUERY: ...mismatched character ''}''...'
  term-needs-two-characters:
    assumed: a term needs two characters
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {j*} RETURNING Contact
    expect: '! INVALID_SEARCH: ...search term must be longer than one character...'
  accents-not-matter:
    assumed: accents do not matter
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {cafe} RETURNING Account(Name)
    rows: Account  Café Johannes
  email-fields-searches-those:
    documented: IN EMAIL FIELDS searches only those
    source: SOQL and SOSL Reference, "IN SearchGroup"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {john.smith@birch.example} IN EMAIL FIELDS RETURNING Contact(LastName), Account(Name)
    rows: Contact  Smith
  description-no-name-field:
    documented: a description is no name field
    source: SOQL and SOSL Reference, "IN SearchGroup"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {rivets OR foods} IN NAME FIELDS RETURNING Account(Name)
    rows: Account  Acme Foods
  contact-found-account-name:
    documented: a contact is found by its account's name
    source: SOQL and SOSL Reference, "IN SearchGroup"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {tools} IN NAME FIELDS RETURNING Contact(LastName, Account.Name)
    rows: Contact  Jones  Acme Tools
  phone-number-found-however:
    assumed: a phone number is found however it is punctuated
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {4155550101 OR 415\-555\-0199} IN PHONE FIELDS RETURNING Account(Name ORDER BY Name)
    rows: |
      Account  Acme Tools
      Account  Birch & Sons
  picklists-not-searched:
    assumed: picklists are not searched
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {energy OR foods} RETURNING Account(Name)
    rows: Account  Acme Foods
  where-order-limit-offset:
    documented: WHERE, ORDER BY, LIMIT and OFFSET apply to the matches
    source: SOQL and SOSL Reference, "RETURNING FieldSpec"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme OR birch} RETURNING Account(Name WHERE Industry = 'Energy' ORDER BY Name DESC LIMIT 1 OFFSET 1)
    rows: Account  Acme Tools
  overall-limit-split-evenly:
    documented: an overall limit is split evenly
    source: SOQL and SOSL Reference, "LIMIT n"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {jo* OR acme} RETURNING Account(Name ORDER BY Name), Contact(LastName ORDER BY LastName) WITH SPELL_CORRECTION = false LIMIT 2
    rows: |
      Account  Acme Foods
      Contact  Johnson
  without-returning-ids-all:
    documented: without RETURNING, the Ids of all objects come back
    source: SOQL and SOSL Reference, "RETURNING FieldSpec"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {smith}
    rows: Contact  @Smith
  offset-takes-object:
    documented: OFFSET takes only one object
    source: SOQL and SOSL Reference, "OFFSET n"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme} RETURNING Account(Name OFFSET 1), Contact
    expect: '! MALFORMED_QUERY: ...OFFSET can be used only...'
  each-object-stands-once:
    documented: each object stands once
    source: SOQL and SOSL Reference, "RETURNING FieldSpec"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme} RETURNING Account, account(Name)
    expect: '! MALFORMED_QUERY: ...duplicate entity...'
  record-types-cannot-searched:
    documented: record types cannot be searched
    source: SOQL and SOSL Reference, "RETURNING FieldSpec"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme} RETURNING RecordType
    expect: '! INVALID_TYPE: ...entity type RecordType does not support search...'
  returned-fields-checked:
    documented: returned fields are checked
    source: SOQL and SOSL Reference, "RETURNING FieldSpec"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme} RETURNING Contact(fooBar)
    expect: '! INVALID_FIELD: ...No such column ''fooBar''...'
  object-no-search-group:
    documented: an object is no search group
    source: SOQL and SOSL Reference, "IN SearchGroup"
    only_in_sfsim: parity sends no searches, as they do not find records that are not committed
    query: FIND {acme} IN Accounts
    expect: '! MALFORMED_QUERY: ...unexpected token: ''Accounts''...'
