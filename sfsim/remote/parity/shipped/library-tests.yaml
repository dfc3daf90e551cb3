files:
  staticresources/Accounts.resource: |
    Name,Site
    Acme,Leeds
  staticresources/Accounts.resource-meta.xml: <StaticResource><contentType>text/csv</contentType></StaticResource>
  permissionsetgroups/Staff.permissionsetgroup-meta.xml: <PermissionSetGroup><label>Staff</label></PermissionSetGroup>
  Scripts.cls: |
    public class Scripts implements InstallHandler, UninstallHandler, SandboxPostCopy, Queueable, StubProvider {
        public void onInstall(InstallContext it) {
            Boolean isOwn = it.organizationId() == UserInfo.getOrganizationId() && it.installerId() == UserInfo.getUserId();
            System.debug(new List<Object>{isOwn, it.previousVersion()?.major(), it.isUpgrade(), it.isPush()});
        }
        public void onUninstall(UninstallContext it) {
            System.debug(it.organizationId() == UserInfo.getOrganizationId() && it.uninstallerId() == UserInfo.getUserId());
        }
        public void runApexClass(SandboxContext it) { System.debug(new List<Object>{it.organizationId(), it.sandboxId(), it.sandboxName()}); }
        public void execute(QueueableContext it) { System.debug('job'); }
        public Object handleMethodCall(Object stub, String name, Type returned, List<Type> types, List<String> names, List<Object> values) {
            return name + values;
        }
    }
  Greeter.cls: public class Greeter { public String greet(String name) { return 'real'; } }
  OnChange.trigger: trigger OnChange on AccountChangeEvent (after insert) { System.debug(Trigger.new[0].ChangeEventHeader.changeType); }

probes:
  install:
    documented: install and uninstall scripts get their context
    source: Apex Reference Guide, "Test Class" and "InstallHandler Interface" and "UninstallHandler Interface"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.testInstall(new Scripts(), null);
      Test.testInstall(new Scripts(), new Version(2, 0), true);
      Test.testUninstall(new Scripts());
    output: |
      (true, null, false, false)
      (true, 2, true, true)
      true
  post-copy:
    documented: a post-copy script gets the Ids and the name that the test gives
    source: Apex Reference Guide, "Test Class" and "SandboxPostCopy Interface"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.testSandboxPostCopyScript(new Scripts(), '00D000000000001', '00D000000000002', 'uat');
      Test.testSandboxPostCopyScript(new Scripts(), '00D000000000001', '00D000000000002', 'dev', true);
    output: |
      (00D000000000001EAA, 00D000000000002EAA, uat)
      (00D000000000001EAA, 00D000000000002EAA, dev)
  start-and-stop:
    documented: startTest gives fresh limits, and stopTest runs the jobs
    source: Apex Reference Guide, "Test Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      insert new Account(Name = 'a');
      Test.startTest();
      Id job = System.enqueueJob(new Scripts());
      Integer inside = Limits.getDmlStatements();
      Test.stopTest();
      System.debug(new List<Object>{inside, Limits.getDmlStatements(), [SELECT Status FROM AsyncApexJob WHERE Id = :job].Status});
    output: |
      job
      (0, 1, Completed)
  data:
    documented: a test loads records, dates them, fixes a search's results and finds the standard price book
    source: Apex Reference Guide, "Test Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Id key = Test.loadData(Account.SObjectType, 'Accounts')[0].Id;
      Test.setCreatedDate(key, Datetime.newInstanceGmt(2020, 1, 2));
      Account loaded = [SELECT Site, CreatedDate FROM Account];
      System.debug(new List<Object>{loaded.Site, loaded.CreatedDate, [FIND 'acme' RETURNING Account][0].size(), Test.getStandardPricebookId().getSObjectType()});
      Test.setFixedSearchResults(new List<Id>{key});
      System.debug([FIND 'acme' RETURNING Account][0].size());
    output: |
      (Leeds, 2020-01-02 00:00:00, 0, Pricebook2)
      1
  stub:
    documented: a stub hands each call to its provider
    source: Apex Reference Guide, "Test Class" and "StubProvider Interface"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      System.debug(((Greeter) Test.createStub(Greeter.class, new Scripts())).greet('Ann'));
    output: greet(Ann)
  change-events:
    documented: change events are delivered when a test asks
    source: Apex Reference Guide, "Test Class" and "TestBroker Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.enableChangeDataCapture();
      insert new Account(Name = 'a');
      Test.getEventBus().deliver();
    output: CREATE
  permission-set-group:
    documented: a calculated permission set group is up to date
    source: Apex Reference Guide, "Test Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      String key = [SELECT Id FROM PermissionSetGroup].Id;
      Test.calculatePermissionSetGroup(key);
      Test.calculatePermissionSetGroup(new List<String>{key});
      System.debug([SELECT Status FROM PermissionSetGroup].Status);
    output: Updated
