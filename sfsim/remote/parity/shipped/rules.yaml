# These can differ only in an org whose standard duplicate rule for contacts is active, and alerts or blocks on edits too.
setup: |
  Contact twin() { return new Contact(FirstName = 'Parity', LastName = 'Probe', Email = 'twin@parity.example.com'); }
  Boolean isRefused(Database.SaveResult result) {
    return !result.isSuccess() && result.getErrors()[0].getStatusCode() == StatusCode.DUPLICATES_DETECTED;
  }

probes:
  duplicate-on-unrelated-update:
    assumed: a duplicate rule also refuses an update of other fields, although Salesforce's Help denies it
    apex: |
      List<Contact> twins = new List<Contact>{ twin(), twin() };
      insert twins;
      Boolean hasRule = isRefused(Database.insert(twin(), false));
      twins[0].Description = 'Changed';
      System.debug(isRefused(Database.update(twins[0], false)) == hasRule);
    expect: 'true'
  duplicate-of-an-earlier-piece:
    assumed: the first 200 records of a statement count as stored when the next are compared
    apex: |
      List<Contact> contacts = new List<Contact>{ twin() };
      for (Integer i = 0; i < 199; i++) contacts.add(new Contact(LastName = 'Parity ' + i));
      contacts.add(twin());
      Boolean isLastRefused = isRefused(Database.insert(contacts, false)[200]);
      System.debug(isLastRefused == isRefused(Database.insert(twin(), false)));
    expect: 'true'
  duplicate-without-first-name:
    assumed: the standard rule matches a blank first name where last name and email agree
    apex: |
      insert twin();
      Contact nameless = twin();
      nameless.FirstName = null;
      System.debug(isRefused(Database.insert(nameless, false)) == isRefused(Database.insert(twin(), false)));
    expect: 'true'
