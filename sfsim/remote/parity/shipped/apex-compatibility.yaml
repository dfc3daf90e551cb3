probes:
  keys-different-types-decimals:
    assumed: keys of different types, and Decimals of different scales, are different keys
    apex: |
      Set<Object> mixed = new Set<Object>{ 1, true, 1.0, 1.00, 1L, 1 };
      Map<Decimal, String> scales = new Map<Decimal, String>{ 1.0 => 'a', 1.00 => 'b' };
      System.debug(mixed.size() + ' ' + mixed.clone().remove(1.000) + ' ' + scales.clone().get(1.0));
      mixed.retainAll(new List<Object>{ true, 1.00 });
      scales.keySet().remove(1.0);
      System.debug(mixed + ' ' + scales);
    output: |
      5 false a
      {true, 1.00} {1.00=b}
  iterator-objects-cast-iterator:
    assumed: an iterator of Objects may be cast to an iterator of anything
    apex: |
      class Ones implements Iterator<Object> {
          public Boolean hasNext() { return true; }
          public Object next() { return 1; }
      }
      Object ones = new Ones();
      System.debug(((Iterator<Integer>) ones).next() + 1);
    output: 2
  list-less-sobject-greater:
    assumed: a List<SObject> is an instance of a list of any object
    apex: |
      Object records = new List<SObject>{ new Account() };
      System.debug(records instanceof List<Contact>);
    output: true
  method-wider-parameters-implements:
    assumed: a method with wider parameters implements an interface's method
    apex: |
      interface Writer { String write(String text); }
      class AnyWriter implements Writer { public String write(Object value) { return 'got ' + value; } }
      Writer chosen = new AnyWriter();
      System.debug(chosen.write('a'));
    output: got a
  string-format-takes-null:
    assumed: String.format takes null for no arguments, and turns each argument into text once
    apex: |
      class Counter { Integer n = 0; public override String toString() { return '' + (++n); } }
      System.debug(String.format('{0}', null) + String.format('{0}{0}', new List<Object>{ new Counter() }));
    output: '{0}11'
  checkbox-set-null-reads:
    assumed: a checkbox that is set to null reads as false, but not through get()
    apex: |
      Contact person = new Contact(DoNotCall = null);
      System.debug(person.DoNotCall + ' ' + person.get('DoNotCall'));
    output: false null
  pattern-starts-quantifier-java:
    assumed: a pattern that starts with a quantifier has Java's message
    apex: try { Pattern.compile('*'); } catch (StringException e) { System.debug(e.getMessage().substringBefore('\n')); }
    output: 'Invalid regex: Dangling meta character ''*'' near index 0'
  stack-trace-goes-cause:
    assumed: a stack trace goes on with that of its cause
    apex: System.debug(new CalloutException(new CalloutException('a')).getStackTraceString().contains('\nCaused by\n'));
    output: true
  releasing-savepoint-dml-statement:
    assumed: releasing a savepoint is a DML statement, and opening a cursor is no query
    needs_empty: [Account]
    apex: |
      Database.releaseSavepoint(Database.setSavepoint());
      Database.getCursor('SELECT Id FROM Account');
      System.debug(Limits.getDmlStatements() + ' ' + Limits.getQueries());
    output: 2 0
  view-reference-change-no:
    documented: FOR VIEW and FOR REFERENCE change no result
    source: SOQL and SOSL Reference, "FOR VIEW and FOR REFERENCE"
    apex: |
      insert new Account(Name = 'a');
      System.debug([SELECT (SELECT Id FROM Contacts FOR REFERENCE) FROM Account LIMIT 1 FOR VIEW].size());
    output: 1
  profile-named-name-username:
    documented: a profile can be named by its Name, a Username is kept in lower case, and a user has their profile's set
    source: Object Reference, "User"
    only_in_sfsim: it needs an org without permission sets of its own
    apex: |
      insert new User(Profile = new Profile(Name = 'Standard User'), Username = 'Ann@Example.com', Email = 'a@example.com',
          LastName = 'Ann', Alias = 'ann', TimeZoneSidKey = 'GMT', LocaleSidKey = 'en_US', LanguageLocaleKey = 'en_US',
          EmailEncodingKey = 'UTF-8');
      User ann = [SELECT Username, Profile.Name FROM User WHERE Alias = 'ann'];
      System.debug(ann.Username + ' ' + ann.Profile.Name);
      ann.ProfileId = UserInfo.getProfileId();
      update new User(Id = ann.Id, ProfileId = ann.ProfileId);
      System.debug([SELECT COUNT() FROM PermissionSetAssignment WHERE PermissionSet.PermissionsAuthorApex = true]);
      System.debug([SELECT COUNT() FROM PermissionSetAssignment]);
    output: |
      ann@example.com Standard User
      2
      2
  attachments-notes-go-parent:
    documented: attachments and notes go with their parent
    source: Apex Developer Guide, "Deleting Records"
    needs_empty: [Attachment, Note]
    apex: |
      Account parent = new Account(Name = 'a');
      insert parent;
      insert new Attachment(ParentId = parent.Id, Name = 'a.txt', Body = Blob.valueOf('abc'));
      insert new Note(ParentId = parent.Id, Title = 'b');
      System.debug([SELECT (SELECT BodyLength FROM Attachments) FROM Account].Attachments[0].BodyLength);
      delete parent;
      System.debug([SELECT COUNT() FROM Attachment] + [SELECT COUNT() FROM Note]);
    output: |
      3
      0
  campaign-member-takes-campaign:
    documented: a campaign member takes one of its campaign's statuses, and joins once
    source: Object Reference, "CampaignMember"
    needs_empty: [CampaignMember]
    apex: |
      Campaign fair = new Campaign(Name = 'a');
      Contact person = new Contact(LastName = 'b');
      insert new List<SObject>{ fair, person };
      CampaignMember member = new CampaignMember(CampaignId = fair.Id, ContactId = person.Id, Status = 'Came');
      insert member;
      System.debug([SELECT Status FROM CampaignMember].Status);
      insert new CampaignMemberStatus(CampaignId = fair.Id, Label = 'Came', HasResponded = true);
      update member;
      System.debug([SELECT HasResponded FROM CampaignMember WHERE Status = 'Came'].HasResponded);
      System.debug(Database.insert(member.clone(), false).errors[0].statusCode);
      System.debug(Database.delete([SELECT Id FROM CampaignMemberStatus WHERE IsDefault = true][0], false).success);
    output: |
      Sent
      true
      DUPLICATE_VALUE
      false
  string-format-keeps-quote:
    documented: String.format keeps a quote that is not before a brace
    source: Apex Reference Guide, "String Class"
    apex: System.debug(String.format('can\'t {0} \'a\' \'{0}\' \'\'{0}\'\'', new List<Object>{ 1 }));
    output: can't 1 'a' {0} '1'
  long-written-fraction-zeros:
    assumed: a Long may be written with a fraction of zeros
    apex: System.debug(Long.valueOf('120.00'));
    output: 120
  jsonaccess-forbid-each-direction:
    documented: '@JsonAccess can forbid each direction'
    source: Apex Developer Guide, "JsonAccess Annotation"
    apex: |
      @JsonAccess(serializable='never') class Incoming { public Integer n; }
      @JsonAccess(Deserializable='Never') class Outgoing { public Integer n = 1; }
      Object incoming = JSON.deserialize(JSON.serialize(new Outgoing()), Incoming.class);
      try { JSON.serialize(incoming); } catch (JSONException e) { System.debug('not written'); }
      try { JSON.deserialize('{}', Outgoing.class); } catch (JSONException e) { System.debug('not read'); }
    output: |
      not written
      not read
  unknown-status-code-json:
    assumed: an unknown status code in JSON is no JSONException
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      JSON.deserialize('{"errors": [{"statusCode": "30"}]}', Database.SaveResult.class);
    output: '! unsupported: ...status code 30...'
  collection-bare-name-type:
    assumed: a collection's bare name is a type
    only_in_sfsim: it shows what sfsim lacks
    apex: Type.forName('List');
    output: '! unsupported: ...Type.forName(''List'')...'
  illegalargumentexception-shows-user-exception:
    assumed: an IllegalArgumentException shows as a user's exception does
    apex: System.debug('' + new IllegalArgumentException('no'));
    output: 'IllegalArgumentException:[]: no'
  empty-checkbox-false-dot:
    assumed: an empty checkbox is false by dot notation, and null by get
    apex: |
      Contact unset = new Contact(), emptied = new Contact(DoNotCall = null);
      System.debug(unset.DoNotCall + ' ' + unset.get('DoNotCall') + ' ' + emptied.DoNotCall + ' ' + emptied.get('DoNotCall'));
    output: false null false null
  json-record-date-come:
    assumed: in JSON, only a record's date may come with a time
    apex: |
      System.debug(JSON.deserialize('{"Birthdate": "2020-03-04T05:06:07Z"}', Contact.class));
      JSON.deserialize('"2020-03-04T05:06:07Z"', Date.class);
    output: |
      Contact:{Birthdate=2020-03-04 00:00:00}
      ! System.JSONException: Invalid format...
  locator-aggregate-query-fails:
    assumed: the locator of an aggregate query fails only when it is walked
    needs_empty: [Account]
    apex: |
      Database.QueryLocator sums = Database.getQueryLocator('SELECT Name, COUNT(Id) FROM Account GROUP BY Name');
      System.debug('made');
      sums.iterator();
    output: |
      made
      ! System.QueryException: Aggregate query does not support queryMore...
  constant-value-statics-stand:
    assumed: a constant has its value for the statics that stand before it
    apex: |
      System.debug(size);
      static Integer size = DIGITS.length();
      static final String DIGITS = '0123';
    output: 4
  nested-block-script-use:
    assumed: a nested block of a script may use the name of an outermost variable
    only_in_sfsim: it needs the outermost block of a script, and parity's is inside a try block
    apex: |
      String kind = 'outer';
      if (kind != null) { Integer kind = 1; kind++; System.debug(kind); }
      System.debug(kind);
    output: |
      2
      outer
  which-two-dynamic-query:
    assumed: which of the two a dynamic query binds is not known
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      String kind = 'outer';
      if (kind != null) { String kind = 'inner'; Database.query('SELECT Id FROM Account WHERE Name = :kind'); }
    output: '! unsupported: dynamic SOQL binds kind, and two variables have that name...'
  dynamic-query-binds-variable:
    assumed: a dynamic query binds a variable whose block has ended
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'Ended');
      if (true) { String wanted = 'Ended'; }
      System.debug(Database.query('SELECT Id FROM Account WHERE Name = :wanted').size());
    output: 1
  nested-block-script-not:
    assumed: a nested block of a script may not use the name of another nested one's variable
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      for (Integer i = 0; i < 1; i++) { Integer i; }
      Integer n; Integer n;
    output: |
      ! compile: Duplicate variable: i
      ! compile: Duplicate variable: n
  list-tested-type-declared:
    assumed: a list may be tested for the type that it is declared with
    apex: |
      List<SObject> records = new List<SObject>();
      System.debug(records instanceof List<SObject>);
    output: true
  errors-email-database-errors:
    assumed: the errors of an email are Database.Errors
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      List<Messaging.Email> emails = new List<Messaging.Email>{ new Messaging.SingleEmailMessage() };
      List<Database.Error> errors = Messaging.sendEmail(emails, false)[0].getErrors();
      System.debug(errors[0].getStatusCode());
    output: REQUIRED_FIELD_MISSING
  base64-padding-middle-each:
    assumed: base64 may have padding in the middle, and each part is then decoded
    apex: System.debug(EncodingUtil.base64Decode('YQ==Yg==').toString());
    output: ab
  keys-page-parameters-ignore:
    assumed: the keys of a page's parameters ignore case, and so does their order
    apex: |
      PageReference link = new PageReference('/p?cId=1&caId=2');
      link.getParameters().put('CID', '3');
      System.debug(link.getParameters().get('caid') + ' ' + link.getUrl());
    output: 2 /p?caId=2&cId=3
  parameters-ignore-case-also:
    assumed: parameters ignore case also when they are put in together
    apex: |
      PageReference link = new PageReference('/p?cId=1');
      link.getParameters().putAll(new Map<String, String>{'CID' => '3'});
      System.debug(link.getUrl());
    output: /p?cId=3
  email-error-each-member:
    assumed: an email's error has each member once in JSON
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();
      Messaging.SendEmailError error = Messaging.sendEmail(new List<Messaging.Email>{mail}, false)[0].errors[0];
      System.debug(JSON.serialize(error).countMatches('"statusCode"') + ' ' + error.getStatusCode());
    output: 1 REQUIRED_FIELD_MISSING
  map-fields-no-child:
    assumed: a map of fields has no child relationships
    apex: System.debug(Account.SObjectType.getDescribe().fields.getMap().containsKey('Contacts'));
    output: false
  code-asks-map-fields:
    assumed: code asks the map of fields whether the org has divisions
    apex: System.debug(Contact.SObjectType.getDescribe().fields.getMap().containsKey('Division'));
    output: false
  fields-name-different-hash:
    assumed: fields of one name have different hash codes on different objects
    apex: System.debug(((Object) Lead.Id).hashCode() == ((Object) Account.Id).hashCode());
    output: false
  platform-publishes-batchapexerrorevent:
    assumed: only the platform publishes a BatchApexErrorEvent
    only_in_sfsim: it uses EventBus, which parity does not send
    apex: System.debug(EventBus.publish(new BatchApexErrorEvent()).getErrors()[0].getStatusCode());
    output: CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY
  safe-navigation-skips-call-sfsim:
    documented: '`?.` skips a call that sfsim lacks as it skips any other'
    source: Apex Developer Guide, "Safe Navigation Operator"
    apex: |
      List<ApexPages.StandardSetController> pages = new List<ApexPages.StandardSetController>{ null };
      System.debug(pages[0]?.getListViewOptions());
    output: 'null'
  safe-navigation-reaches-call-sfsim:
    assumed: '?. reaches a call that sfsim lacks if the value is not null'
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      List<ApexPages.StandardSetController> pages = new List<ApexPages.StandardSetController>{ null };
      pages[0] = new ApexPages.StandardSetController(new List<Account>());
      pages[0]?.getListViewOptions();
    output: '! unsupported: ApexPages.StandardSetController.getListViewOptions() is valid Apex that sfsim does not run'
