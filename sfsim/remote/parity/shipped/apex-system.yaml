org:
  now: 2027-01-04T02:00:00Z
  timezone: America/New_York
files:
  Watch.trigger: |
    trigger Watch on Account (before insert, after insert, before delete) {
        System.debug(Trigger.operationType + ' ' + Trigger.isBefore + ' ' + Trigger.isDelete + ' ' + Trigger.size);
        System.debug(Trigger.new?.get(0).Name + ' ' + Trigger.newMap?.size() + ' ' + Trigger.oldMap?.size());
        if (Trigger.new?.get(0).Name == 'grow') Trigger.new.add(new Account());
    }

probes:
  trigger-variables-each-event:
    documented: the Trigger variables that each event has
    source: Apex Developer Guide, "Trigger Context Variables"
    only_in_sfsim: it uses Trigger, which parity does not send
    apex: |
      Account account = new Account(Name = 'a');
      insert account;
      delete account;
      System.debug(Trigger.isExecuting + ' ' + Trigger.new);
    output: |
      BEFORE_INSERT true false 1
      a null null
      AFTER_INSERT false false 1
      a 1 null
      BEFORE_DELETE true true 1
      null null 1
      false null
  trigger-new-cannot-grow:
    assumed: Trigger.new cannot grow
    only_in_sfsim: it needs a trigger
    apex: |
      try { insert new Account(Name = 'grow'); } catch (DmlException e) {
          System.debug(e.getMessage().contains('Collection is read-only'));
      }
    output: |
      BEFORE_INSERT true false 1
      grow null null
      true
  today-running-user:
    documented: today is the running user's
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it needs a set time zone or clock
    apex: System.debug(System.now() + ' ' + System.today().day() + ' ' + System.currentTimeMillis());
    output: 2027-01-04 02:00:00 3 1799028000000
  texts-failed-assertions:
    reported: the texts of failed assertions
    source: github.com/trailheadapps/apex-recipes, Log_Tests.cls
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.assert(false, 'why');
      -- next
      System.assertEquals('a', 'A');
      -- next
      Assert.areEqual(1, 2, 'why');
      -- next
      System.assertNotEquals(1, 1.0);
      -- next
      Assert.fail();
    output: |
      ! System.AssertException: Assertion Failed: why
      ! System.AssertException: Assertion Failed: Expected: a, Actual: A
      ! System.AssertException: Assertion Failed: why: Expected: 1, Actual: 2
      ! System.AssertException: Assertion Failed: Same value: 1.0
      ! System.AssertException: Assertion Failed
  id-equals-short-form:
    assumed: an Id equals its short form in an assertion
    apex: |
      Id key = '001000000000abc';
      System.assertEquals(key, '001000000000abc');
      Assert.areNotEqual('001000000000ABC', key);
      System.debug('same');
    output: same
  assertion-compares-date-times-second:
    assumed: an assertion compares date-times to the second
    apex: |
      System.assertEquals(Datetime.newInstance(1000L), Datetime.newInstance(1900L));
      System.assertNotEquals(Datetime.newInstance(1900L), Datetime.newInstance(2000L));
      System.debug('same');
    output: same
  failed-assertion-cannot-caught:
    documented: a failed assertion cannot be caught
    source: Apex Reference Guide, "Assert Class"
    apex: |
      Assert.isInstanceOfType(new Account(), SObject.class);
      try { Assert.isNull(1); } catch (Exception e) { System.debug('caught'); }
    output: '! System.AssertException: Assertion Failed...'
  limits-gives-figures-context:
    documented: Limits gives the figures of the context, and follows the work
    source: Apex Reference Guide, "Limits Class"
    apex: |
      Integer before = Limits.getHeapSize();
      String text = 'x'.repeat(100000);
      for (Integer i = 0; i < 100000; i++) {}
      System.debug(Limits.getLimitQueries() + ' ' + Limits.getLimitCpuTime() + ' ' + Limits.getLimitDmlRows());
      System.debug(Limits.getHeapSize() - before >= 100000 && Limits.getCpuTime() > 0);
    output: |
      100 10000 10000
      true
  userinfo-request-describe-caller:
    documented: UserInfo and Request describe the caller
    source: Apex Reference Guide, "UserInfo Class" and "Request Class"
    only_in_sfsim: it uses Test, which parity does not send
    apex: |
      User me = [SELECT Username, ProfileId FROM User WHERE Id = :UserInfo.getUserId()];
      System.debug(me.Username == UserInfo.getUserName() && me.ProfileId == UserInfo.getProfileId());
      System.debug(Request.getCurrent().getQuiddity() + ' ' + Test.isRunningTest());
    output: |
      true
      ANONYMOUS false
  runas-tests:
    documented: runAs is for tests
    source: Apex Developer Guide, "Using the runAs Method"
    apex: System.runAs(new User(Id = UserInfo.getUserId())) {}
    output: '! System.TypeException: System.runAs can only be used within a test method'
  daily-async-allowance-org:
    documented: the daily async allowance is an org limit; one that sfsim lacks is no null
    source: Apex Reference Guide, "OrgLimits Class"
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      System.debug(OrgLimits.getMap().get('DailyAsyncApexExecutions').getLimit());
      -- next
      OrgLimits.getMap().get('DailyBulkApiBatches');
    output: |
      250000
      ! unsupported: the org limit DailyBulkApiBatches
  page-reference-keeps-parameters:
    documented: a page reference keeps its parameters apart
    source: Apex Reference Guide, "PageReference Class"
    apex: |
      PageReference page = new PageReference('/apex/job?b=1%202#top');
      page.getParameters().put('a', 'x');
      System.debug(page.getParameters().get('b') + ' ' + page.setRedirect(true).getUrl());
    output: 1 2 /apex/job?a=x&b=1+2#top
  email-needs-recipient-body:
    assumed: an email needs a recipient and a body, and a call that throws is not counted
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.SingleEmailMessage mail = new Messaging.SingleEmailMessage();
      mail.setToAddresses(new List<String>{'nobody'});
      System.debug(Messaging.sendEmail(new List<Messaging.Email>{mail}, false)[0].getErrors()[0].getStatusCode());
      mail.toAddresses[0] = 'a@example.com';
      try { Messaging.sendEmail(new List<Messaging.SingleEmailMessage>{mail}); } catch (EmailException e) {
          System.debug(e.getMessage());
      }
      System.debug(Limits.getEmailInvocations());
    output: |
      INVALID_EMAIL_ADDRESS
      SendEmail failed. First exception on row 0; first error: REQUIRED_FIELD_MISSING, Either a plain text body...
      1
  any-library-object-key:
    assumed: any library object can be a key, and can be shown
    only_in_sfsim: it uses EventBus, which parity does not send
    apex: |
      AsyncOptions options = new AsyncOptions();
      Set<Object> keys = new Set<Object>{options, options, new Messaging.InboundEmail(), Database.insert(new Lead(), false)};
      System.debug(keys.size() + ' ' + keys.contains(options) + ' ' + EventBus.TriggerContext.currentContext());
      System.debug(Database.emptyRecycleBin(new Account()).getId());
    output: |
      3 true EventBus.TriggerContext
      null
  list-org-limits-names:
    assumed: the list of org limits names those that sfsim does not count, and gives no figure for them
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      for (OrgLimit each : OrgLimits.getAll()) { if (each.getName() == 'SingleEmail') { System.debug(each.getLimit()); } }
      -- next
      for (OrgLimit each : OrgLimits.getAll()) { if (each.getName() == 'DailyApiRequests') { each.getValue(); } }
      -- next
      OrgLimits.getMap().clone().get('HourlyODataCallout');
    output: |
      5000
      ! unsupported: the org limit DailyApiRequests
      ! unsupported: the org limit HourlyODataCallout
