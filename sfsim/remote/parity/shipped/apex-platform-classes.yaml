files:
  objects/Rate__mdt.object: |
    <CustomObject><label>Rate</label>
    <fields><fullName>Amount__c</fullName><label>Amount</label><type>Number</type><precision>6</precision><scale>2</scale></fields>
    <fields><fullName>Note__c</fullName><label>Note</label><type>Text</type><length>20</length></fields>
    </CustomObject>
  objects/Ping__e.object: '<CustomObject><label>Ping</label><eventType>HighVolume</eventType></CustomObject>'
  featureParameters/Licences.featureParameterInteger: '<FeatureParameterInteger><masterLabel>Licences</masterLabel><value>5</value></FeatureParameterInteger>'
  classes/Rates.cls: |
    public class Rates implements Metadata.DeployCallback {
        String fullName;
        public static Id deploy(String fullName, String field, Object given) {
            Metadata.CustomMetadataValue value = new Metadata.CustomMetadataValue();
            value.field = field;
            value.value = given;
            Metadata.CustomMetadata record = new Metadata.CustomMetadata();
            record.fullName = fullName;
            record.label = 'A rate';
            record.values.add(value);
            Metadata.DeployContainer container = new Metadata.DeployContainer();
            container.addMetadata(record);
            Rates callback = new Rates();
            callback.fullName = fullName;
            return Metadata.Operations.enqueueDeployment(container, callback);
        }
        public void handleResult(Metadata.DeployResult result, Metadata.DeployCallbackContext context) {
            String what = result.success
                ? 'created ' + result.details.componentSuccesses[0].created
                : result.details.componentFailures[0].problem;
            System.debug(fullName + ' ' + result.status + ' ' + System.isQueueable() + ' ' + what);
        }
    }

probes:
  inbound-email-succeeds-unless:
    assumed: an inbound email succeeds unless its handler says otherwise
    apex: System.debug(new Messaging.InboundEmailResult().success);
    output: true
  made-up-id-end-aaa:
    assumed: a made-up Id may end in AAA, whatever its letters
    apex: |
      Id lead = '00Q000000000000AAA';
      System.debug(lead.getSObjectType());
    output: Lead
  what-site-network-say:
    documented: what Site and Network say outside a site
    source: Apex Reference Guide, "Site Class" and "Network Class"
    only_in_sfsim: it uses Site, which parity does not send
    apex: |
      System.debug('[' + Site.getBaseUrl() + Site.getPathPrefix() + '] ' + Site.getSiteId() + ' ' + Site.isLoginEnabled());
      System.debug(Network.communitiesLanding() + ' ' + Site.isValidUsername('fake') + ' ' + Site.isValidUsername('a@b.com'));
    output: |
      [] null false
      null false true
  no-job-acts-site:
    assumed: no job acts for a site's visitor
    only_in_sfsim: it shows what sfsim lacks
    apex: Site.createExternalUser(new User(), null);
    output: '! unsupported: Site.createExternalUser acts for a visitor of a site, and sfsim serves no site'
  nor-get-page-content:
    assumed: nor does it get a page's content
    only_in_sfsim: it shows what sfsim lacks
    apex: Page.Invoice.getContent();
    output: '! unsupported: the content of /apex/invoice needs Visualforce, which sfsim does not render'
  code-fills-container-custom:
    documented: code fills a container with custom metadata
    source: Apex Reference Guide, "DeployContainer Class"
    only_in_sfsim: it uses Metadata, which parity does not send
    apex: |
      Metadata.CustomMetadata record = new Metadata.CustomMetadata();
      record.fullName = 'Rate.Basic';
      Metadata.CustomMetadataValue value = new Metadata.CustomMetadataValue();
      value.field = 'Amount__c';
      record.values.add(value);
      Metadata.DeployContainer container = new Metadata.DeployContainer();
      container.addMetadata(record);
      Metadata.Metadata held = container.getMetadata()[0];
      System.debug(held.fullName + ' ' + ((Metadata.CustomMetadata) held).values[0].field);
      System.debug(container.removeMetadataByFullName('Rate.Basic') + ' ' + container.getMetadata().size());
    output: |
      Rate.Basic Amount__c
      true 0
  code-builds-chatter-post:
    documented: code builds a Chatter post; sfsim stops where it would be posted
    source: Apex Reference Guide, "ConnectApi.FeedItemInput"
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      ConnectApi.TextSegmentInput segment = new ConnectApi.TextSegmentInput();
      segment.text = 'Done';
      ConnectApi.FeedItemInput post = new ConnectApi.FeedItemInput();
      post.feedElementType = ConnectApi.FeedElementType.FeedItem;
      post.body = new ConnectApi.MessageBodyInput();
      post.body.messageSegments = new List<ConnectApi.MessageSegmentInput>{ segment };
      System.debug(((ConnectApi.TextSegmentInput) post.body.messageSegments[0]).text);
      ConnectApi.ChatterFeeds.postFeedElement(null, post);
    output: '! unsupported: ConnectApi.ChatterFeeds.postFeedElement(...'
  data-user-who-signs:
    documented: the data of a user who signs in
    source: Apex Reference Guide, "UserData Class"
    apex: |
      Auth.UserData data = new Auth.UserData('1', 'Ann', 'Lee', 'Ann Lee', 'ann@example.com', null, 'ann', 'en_US', 'x',
          null, new Map<String, String>{ 'team' => 'red' });
      System.debug(data.lastName + ' ' + data.username + ' ' + data.attributeMap.get('team'));
    output: Lee ann red
  deployment-runs-after-transaction:
    documented: a deployment runs after its transaction, and then its callback runs as a queueable
    source: Apex Reference Guide, "Operations Class" and "DeployCallback Interface"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Id request = Rates.deploy('Rate.Basic', 'Amount__c', 12.5);
      System.debug(String.valueOf(request).left(3) + ' ' + Rate__mdt.getInstance('Basic'));
      -- advance 1m
      System.debug(Rate__mdt.getInstance('Basic').Amount__c);
      Rates.deploy('Rate__mdt.Basic', 'Note__c', 'kept');
      -- advance 1m
      Metadata.CustomMetadata found = (Metadata.CustomMetadata) Metadata.Operations.retrieve(
          Metadata.MetadataType.CustomMetadata, new List<String>{ 'Rate.Basic', 'Rate.None' })[0];
      for (Metadata.CustomMetadataValue each : found.values) System.debug(each.field + ' ' + each.value);
    output: |
      0Af null
      Rate.Basic Succeeded true created true
      12.50
      Rate__mdt.Basic Succeeded true created false
      Amount__c 12.50
      Note__c kept
  deployment-error-changes-nothing:
    assumed: a deployment with an error changes nothing
    only_in_sfsim: it takes more than one transaction
    apex: |
      Rates.deploy('Rate.Basic', 'Amuont__c', 1);
      -- advance 1m
      System.debug(Rate__mdt.getAll().size());
    output: |
      Rate.Basic Failed true Rate__mdt: could not find fields: Amuont__c
      0
  deployment-dropped-transaction:
    assumed: a deployment is dropped with its transaction
    only_in_sfsim: it takes more than one transaction
    apex: |
      Rates.deploy('Rate.Basic', 'Amount__c', 1);
      System.debug(1 / 0);
      -- advance 1m
      System.debug(Rate__mdt.getAll().size());
    output: |
      ! System.MathException: Divide by 0
      0
  records-were-updated-deleted:
    documented: the records that were updated or deleted in a span of time
    source: Apex Reference Guide, "Database Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new List<Account>{ new Account(Name = 'old'), new Account(Name = 'changed'), new Account(Name = 'gone') };
      -- advance 2h
      update [SELECT Id FROM Account WHERE Name = 'changed'];
      delete [SELECT Id FROM Account WHERE Name = 'gone'];
      -- advance 5m
      Datetime since = System.now().addHours(-1);
      List<Id> updated = Database.getUpdated('Account', since, System.now()).getIds();
      System.debug([SELECT Name FROM Account WHERE Id IN :updated].Name);
      System.debug(Database.getDeleted('Account', since, System.now()).getDeletedRecords().size());
      Database.getUpdated('Account', since.addDays(-31), System.now());
    output: |
      changed
      1
      ! System.InvalidParameterValueException: startDate cannot be more than 30 days ago
  namespaces-element-declares:
    documented: the namespaces that an element declares
    source: Apex Reference Guide, "XmlStreamReader Class Class"
    apex: |
      XmlStreamReader reader = new XmlStreamReader('<a xmlns="urn:one" xmlns:b="urn:two"/>');
      reader.next();
      System.debug(reader.getNamespaceCount() + ' ' + reader.getNamespacePrefix(0) + ' ' + reader.getNamespaceURIAt(1));
    output: 2 null urn:two
  link-made-org-host:
    documented: a link can be made from the org's host names
    source: Apex Reference Guide, "DomainCreator Class"
    apex: System.debug(DomainCreator.getOrgMyDomainHostname() == Url.getOrgDomainUrl().getHost());
    output: true
  error-save-no-duplicate:
    documented: an error of a save is no duplicate error unless a duplicate rule raised it
    source: Apex Reference Guide, "DuplicateError Class"
    apex: System.debug(Database.insert(new Account(), false).getErrors()[0] instanceof Database.DuplicateError);
    output: false
  operation-id-published-event:
    documented: the operation Id of a published event is its UUID
    source: Apex Reference Guide, "EventBus Class"
    only_in_sfsim: it uses Ping__e, which a rollback may not undo
    apex: |
      Ping__e ping = new Ping__e();
      String operation = EventBus.getOperationId(EventBus.publish(ping));
      System.debug(operation.length() + ' ' + (operation == ping.EventUuid));
    output: 36 true
  document-white-space-before:
    assumed: a document may have white space before its declaration
    apex: |
      Dom.Document document = new Dom.Document();
      document.load(' <?xml version="1.0" encoding="UTF-8"?> <a/> ');
      System.debug(document.getRootElement().getName());
    output: a
  options-sort-value-then:
    documented: options sort by value, and then by label
    source: Apex Developer Guide, "List Sorting"
    apex: |
      List<SelectOption> options = new List<SelectOption>{
          new SelectOption('b', 'One'), new SelectOption('a', 'Two'), new SelectOption('a', 'Three') };
      options.sort();
      for (SelectOption each : options) System.debug(each.getLabel());
    output: |
      Three
      Two
      One
  feature-parameter-keeps-what:
    documented: a feature parameter keeps what was set, and setting it is DML on a setup object
    source: Apex Reference Guide, "FeatureManagement Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      FeatureManagement.setPackageIntegerValue('Seats', 12);
      FeatureManagement.setPackageDateValue('Trial', Date.newInstance(2027, 3, 1));
      FeatureManagement.setPackageBooleanValue('Beta', true);
      System.debug(Limits.getDmlStatements());
      -- next
      System.debug(FeatureManagement.checkPackageIntegerValue('seats') + ' ' + FeatureManagement.checkPackageBooleanValue('Beta'));
      System.debug(FeatureManagement.checkPackageDateValue('Trial').month());
      insert new Account(Name = 'a');
      FeatureManagement.setPackageBooleanValue('Beta', false);
    output: |
      3
      12 true
      3
      ! System.DmlException: ...MIXED_DML_OPERATION...FeatureParameterBoolean, original object: Account...
  reset-gives-new-password:
    documented: a reset gives a new password each time, and only a user has one
    source: Apex Reference Guide, "System Class"
    only_in_sfsim: it uses setPassword, which a rollback may not undo
    apex: |
      Id me = UserInfo.getUserId();
      System.setPassword(me, 'Correct-Horse-9');
      System.debug(System.resetPassword(me, false).getPassword() == System.resetPassword(me, false).getPassword());
      System.setPassword('005000000000001', 'Correct-Horse-9');
    output: |
      false
      ! System.InvalidParameterValueException: INVALID_ID_FIELD...
  phone-number-form-user:
    documented: a phone number in the form that a user's record wants
    source: Apex Reference Guide, "UserManagement Class"
    only_in_sfsim: it uses UserManagement, which parity does not send
    apex: System.debug(UserManagement.formatPhoneNumber('+1', '(415) 555-1234'));
    output: +1 4155551234
  text-becomes-pdf-file:
    documented: a text becomes a PDF file
    source: Apex Reference Guide, "Blob Class"
    apex: System.debug(EncodingUtil.convertToHex(Blob.toPdf('<p>Invoice (7)</p>')).startsWith(EncodingUtil.convertToHex(Blob.valueOf('%PDF-'))));
    output: true
  feature-parameter-starts-value:
    documented: a feature parameter starts with the value in its file
    source: Apex Reference Guide, "FeatureManagement Class"
    only_in_sfsim: it uses FeatureManagement, which parity does not send
    apex: System.debug(FeatureManagement.checkPackageIntegerValue('Licences'));
    output: 5
  url-text-another-character:
    documented: a URL's text in another character set
    source: Apex Reference Guide, "EncodingUtil Class"
    apex: System.debug(EncodingUtil.urlEncode('ł', 'ISO-8859-2') + ' ' + EncodingUtil.urlDecode('%C0', 'windows-1251'));
    output: '%B3 А'
  reader-throws-before-gives:
    assumed: a reader throws before it gives text that is cut short
    apex: |
      XmlStreamReader reader = new XmlStreamReader('<a>cut ');
      reader.next();
      reader.next();
    output: '! System.XmlException: ...'
  looking-duplicates-takes-active:
    documented: looking for duplicates takes an active duplicate rule
    source: Apex Reference Guide, "FindDuplicates Class"
    only_in_sfsim: it uses Datacloud, which parity does not send
    apex: Datacloud.FindDuplicates.findDuplicates(new List<Contact>{ new Contact(LastName = 'Lee') });
    output: '! System.HandledException: No active duplicate rules are defined for the Contact object type.'
