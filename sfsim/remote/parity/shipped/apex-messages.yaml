files:
  Mail.cls: |
    public class Mail {
        public static Id contactId() { return [SELECT Id FROM Contact].Id; }
        public static Id templateId() { return [SELECT Id FROM EmailTemplate].Id; }
        public static void addRecords() {
            Account account = new Account(Name = 'Tom & Co', AnnualRevenue = 1234567);
            insert account;
            insert new Contact(FirstName = 'Ann', LastName = 'Lee', Email = 'ann@example.com', AccountId = account.Id, Birthdate = Date.newInstance(1990, 3, 4));
        }
        public static void addTemplate(Boolean isActive) {
            insert new EmailTemplate(
                Name = 'Welcome', TemplateType = 'custom', FolderId = UserInfo.getUserId(), IsActive = isActive,
                Subject = 'Hello {!Contact.FirstName}', Body = 'At {!Account.Name}{!Lead.Company}', HtmlValue = '<b>{!Contact.Account}</b>'
            );
        }
        public static String send(Messaging.Email message) {
            Messaging.SendEmailResult result = Messaging.sendEmail(new List<Messaging.Email>{message}, false)[0];
            return result.isSuccess() ? 'sent' : result.getErrors()[0].getStatusCode().name();
        }
        public static Messaging.CustomNotification notification() {
            return new Messaging.CustomNotification('0ML000000000001', null, 'Title', 'Body', '000000000000000AAA', null);
        }
    }

probes:
  email-template-merged-saved:
    documented: an email from a template is merged, and saved as an activity
    source: Apex Reference Guide, "SingleEmailMessage Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Mail.addTemplate(true);
      -- next
      Mail.addRecords();
      Messaging.SingleEmailMessage message = new Messaging.SingleEmailMessage();
      message.setTemplateId(Mail.templateId());
      System.debug(Mail.send(message));
      message.setTargetObjectId(Mail.contactId());
      System.debug(Mail.send(message));
      System.debug(message.getSubject() + '|' + message.getPlainTextBody() + '|' + message.getHtmlBody());
      EmailMessage saved = [SELECT Status, ToAddress, ActivityId FROM EmailMessage];
      Task task = [SELECT Subject, WhoId, IsClosed FROM Task];
      System.debug(new List<Object>{saved.Status, saved.ToAddress, saved.ActivityId == task.Id, task.Subject, task.IsClosed, task.WhoId == Mail.contactId()});
      System.debug([SELECT RelationObjectType FROM EmailMessageRelation WHERE RelationType = 'ToAddress'].RelationObjectType);
    output: |
      REQUIRED_FIELD_MISSING
      sent
      Hello Ann|At Tom & Co|<b>Tom &amp; Co</b>
      (3, ann@example.com, true, Email: Hello Ann, true, true)
      Contact
  template-not-active-not:
    documented: a template that is not active is not sent, but renders for one query
    source: Apex Reference Guide, "Messaging Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Mail.addTemplate(false);
      -- next
      Mail.addRecords();
      Id templateId = Mail.templateId(), contactId = Mail.contactId();
      Messaging.SingleEmailMessage message = Messaging.renderStoredEmailTemplate(templateId, contactId, null, Messaging.AttachmentRetrievalOption.NONE);
      System.debug(message.getSubject() + ' ' + Limits.getQueries());
      message.setTemplateId(templateId);
      System.debug(Mail.send(message));
    output: |
      Hello Ann 3
      TEMPLATE_NOT_ACTIVE
  each-body-rendered-counts:
    documented: each body that is rendered counts as a query
    source: Apex Reference Guide, "Messaging Class"
    only_in_sfsim: it needs the class Mail
    apex: |
      Mail.addRecords();
      List<String> bodies = new List<String>{'{{{Recipient.LastName}}} of {{{Recipient.Account.Name}}}', '{!Contact.Birthdate} {!Account.AnnualRevenue}', '{!NullValue(Contact.Title, "Friend")}'};
      for (Messaging.RenderEmailTemplateBodyResult result : Messaging.renderEmailTemplate(Mail.contactId(), null, bodies)) System.debug(result.getMergedBody());
      System.debug(Limits.getQueries());
    output: |
      Lee of Tom & Co
      3/4/1990 $1,234,567
      Friend
      4
  mass-email-passes-over:
    assumed: a mass email passes over those who opted out, and leaves a task for the others
    only_in_sfsim: it takes more than one transaction
    apex: |
      Mail.addTemplate(true);
      -- next
      Mail.addRecords();
      insert new Contact(LastName = 'Out', Email = 'out@example.com', HasOptedOutOfEmail = true);
      Messaging.MassEmailMessage message = new Messaging.MassEmailMessage();
      message.setTargetObjectIds(new List<Id>(new Map<Id, Contact>([SELECT Id FROM Contact]).keySet()));
      System.debug(Mail.send(message));
      message.setTemplateId(Mail.templateId());
      System.debug(Mail.send(message) + ' ' + [SELECT Subject FROM Task].Subject);
      Messaging.reserveMassEmailCapacity(5000);
    output: |
      REQUIRED_FIELD_MISSING
      sent Email: Hello Ann
      ! System.HandledException: The daily limit for the org would be exceeded by this request
  email-outside-case-creates:
    assumed: an email outside a case creates a task, and only a draft can be edited
    only_in_sfsim: it needs the class Mail
    apex: |
      Mail.addRecords();
      Case issue = new Case();
      insert issue;
      EmailMessage logged = new EmailMessage(Subject = 'Offer', Status = '3', RelatedToId = [SELECT Id FROM Account].Id, ToAddress = 'a@example.com; b@example.com');
      EmailMessage onCase = new EmailMessage(Subject = 'Help', ParentId = issue.Id);
      EmailMessage draft = new EmailMessage(Subject = 'Later', ParentId = issue.Id, Status = '5');
      insert new List<EmailMessage>{logged, onCase, draft};
      insert new EmailMessageRelation(EmailMessageId = logged.Id, RelationId = Mail.contactId(), RelationType = 'CcAddress');
      Task task = [SELECT Subject, What.Name, Who.Name FROM Task];
      System.debug(task.Subject + ', ' + task.What.Name + ', ' + task.Who.Name + ', ' + [SELECT COUNT() FROM EmailMessageRelation]);
      onCase.Status = '1';
      logged.Subject = draft.Subject = 'Changed';
      for (Database.SaveResult result : Database.update(new List<EmailMessage>{logged, onCase, draft}, false)) System.debug(result.isSuccess());
    output: |
      Email: Offer, Tom & Co, Ann Lee, 3
      false
      true
      true
  notification-needs-target-short:
    documented: a notification needs a target, a short title and at most 500 recipients
    source: Apex Reference Guide, "CustomNotification Class"
    only_in_sfsim: it needs the class Mail
    apex: |
      Set<String> me = new Set<String>{UserInfo.getUserId()}, many = new Set<String>();
      for (Integer n = 100; n < 601; n++) many.add('005000000000' + n);
      Mail.notification().send(me);
      System.debug(Limits.getDmlStatements());
      Messaging.CustomNotification untargeted = Mail.notification(), wordy = Mail.notification();
      untargeted.setTargetId(null);
      wordy.setTitle('x'.repeat(251));
      try { untargeted.send(me); } catch (Exception e) { System.debug(e.getMessage()); }
      try { wordy.send(me); } catch (Exception e) { System.debug(e.getMessage()); }
      Mail.notification().send(many);
    output: |
      0
      ...targetId...
      ...title
      ! System.HandledException: ...recipientIds
  toids-makes-relation-each:
    documented: ToIds makes a relation to each person
    source: Object Reference, "EmailMessage"
    only_in_sfsim: it needs the class Mail
    apex: |
      Mail.addRecords();
      insert new EmailMessage(Subject = 'Hi', Status = '3', ToAddress = 'other@example.com', ToIds = new List<String>{Mail.contactId()});
      EmailMessageRelation relation = [SELECT RelationAddress, RelationObjectType FROM EmailMessageRelation];
      System.debug(relation.RelationAddress + ' ' + relation.RelationObjectType + ' ' + [SELECT Who.Name FROM Task].Who.Name);
    output: ann@example.com Contact Ann Lee
  toids-field-value-not:
    assumed: ToIds is a field's value, and not a list of children
    only_in_sfsim: it uses EmailMessage, which parity does not send
    apex: |
      EmailMessage email = new EmailMessage(ToIds = new List<String>{'a'});
      System.debug(JSON.serialize(email.clone(false, true)) + ' ' + email.getPopulatedFieldsAsMap());
      System.debug(Security.stripInaccessible(AccessType.CREATABLE, new List<SObject>{email}).getRecords()[0].get('ToIds'));
    output: |
      {"attributes":{"type":"EmailMessage"},"ToIds":["a"]} {ToIds=(a)}
      (a)
  relation-sender-takes-place:
    assumed: a relation to the sender takes the place of that of the bare address
    only_in_sfsim: it needs the class Mail
    apex: |
      Mail.addRecords();
      EmailMessage email = new EmailMessage(Status = '3', FromAddress = 'ann@example.com');
      insert email;
      insert new EmailMessageRelation(EmailMessageId = email.Id, RelationType = 'FromAddress', RelationId = Mail.contactId());
      System.debug([SELECT RelationObjectType FROM EmailMessageRelation].RelationObjectType);
    output: Contact
