probes:
  valid-apex-sfsim-lacks:
    assumed: valid Apex that sfsim lacks compiles, and does no harm until it is reached
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      if (false) {
          Approval.ProcessResult result = Approval.process(new Approval.ProcessSubmitRequest());
          PageReference page1 = Page.Anything;
          new Flow.Interview.Anything(new Map<String, Object>()).start();
          DataWeave.Script.createScript('x').execute(null).getValueAsString();
          new DataWeaveScriptResource.anything();
          ConnectApi.ChatterFeeds.postFeedElement(null, null);
          npsp.Batches.Rollups.run(1 + npsp.Settings.SIZE);
          npsp.TDTM_Config config = new npsp.TDTM_Config();
          insert new npsp__Allocation__c(npsp__Amount__c = 1);
          System.debug(new Account().npsp__Batch__r.Name);
          for (Swarm s : [SELECT Id FROM Swarm]) System.debug(s.Name + Swarm.SObjectType + Schema.SObjectType.Swarm.label);
          System.debug([SELECT HasPrivacyHold, npsp__Batch__c FROM Account][0].HasPrivacyHold + '' + Account.HasPrivacyHold);
          System.debug([FIND 'a' RETURNING Account]);
      }
      System.debug('ran');
    output: ran
  no-catch-block-turns:
    assumed: no catch block turns a gap into a green run
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      try { System.debug('before'); Approval.process(null); } catch (Exception e) {}
      -- next
      try { npsp.Foo.bar(); } catch (Exception e) {}
      -- next
      try { Object o = new Account().HasPrivacyHold; } catch (Exception e) {}
      -- next
      try { new Account().get('HasPrivacyHold'); } catch (Exception e) {}
      -- next
      try { Database.query('SELECT HasPrivacyHold FROM Account'); } catch (Exception e) {}
      -- next
      try { Database.query('SELECT Id FROM npsp__Allocation__c'); } catch (Exception e) {}
    output: |
      ! unsupported: ...Approval.process... is valid Apex that sfsim does not run
      ! unsupported: npsp.Foo is not in this org
      ! unsupported: Account.HasPrivacyHold is valid Apex that sfsim does not run
      ! unsupported: ...HasPrivacyHold...
      ! unsupported: ...HasPrivacyHold...
      ! unsupported: ...npsp__Allocation__c...
  slip-compile-error:
    assumed: a slip is a compile error
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      Account account1;
      Sytem.Label.Foo.length();
      acount1.Owner.Name.length();
      System.debgu(1);
      Database.Batchabel b;
      Acount a;
      account1.Nmae = '';
      account1.Tier__c = '';
    output: |
      ! compile: Variable does not exist: Sytem
      ! compile: Variable does not exist: acount1
      ! compile: Method does not exist or incorrect signature: void debgu(Integer) from the type System
      ! compile: Invalid type: Database.Batchabel
      ! compile: Invalid type: Acount
      ! compile: Variable does not exist: Nmae
      ! compile: Variable does not exist: Tier__c
