setup: |
  Id contactId() { Contact ann = new Contact(FirstName = 'Ann', LastName = 'Lee', Email = 'ann@example.com'); insert ann; return ann.Id; }

probes:
  stored-template:
    documented: a stored template is merged for a person
    source: Apex Reference Guide, "Messaging Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      EmailTemplate template = new EmailTemplate(Name = 'Hi', TemplateType = 'text', FolderId = UserInfo.getUserId(), IsActive = true, Subject = 'Hi {!Contact.FirstName}', Body = 'Dear {!Contact.LastName}');
      insert template;
      -- next
      Id ann = contactId(), key = [SELECT Id FROM EmailTemplate].Id;
      System.debug(Messaging.renderStoredEmailTemplate(key, ann, null).getSubject());
      System.debug(Messaging.renderStoredEmailTemplate(key, ann, null, Messaging.AttachmentRetrievalOption.NONE, false).getPlainTextBody());
    output: |
      Hi Ann
      Dear Lee
  rendered-body:
    documented: a rendered body has no errors
    source: Apex Reference Guide, "RenderEmailTemplateBodyResult Class"
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.RenderEmailTemplateBodyResult it = Messaging.renderEmailTemplate(contactId(), null, new List<String>{'Hi {!Contact.FirstName}'})[0];
      System.debug(new List<Object>{it.getSuccess(), it.getMergedBody(), (it.getErrors()?.size() ?? 0)});
    output: (true, Hi Ann, 0)
  rendered-body-as-properties:
    assumed: the getters in rendered-body can be read as properties
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.RenderEmailTemplateBodyResult it = Messaging.renderEmailTemplate(contactId(), null, new List<String>{'Hi {!Contact.FirstName}'})[0];
      System.debug(new List<Object>{it.success, it.mergedBody, (it.errors?.size() ?? 0)});
    output: (true, Hi Ann, 0)
  capacity:
    documented: reserving more emails than the day allows throws
    source: Apex Reference Guide, "Messaging Class"
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.reserveSingleEmailCapacity(1);
      try { Messaging.reserveSingleEmailCapacity(1000000); } catch (HandledException e) { System.debug('too many'); }
    output: too many
  results-by-other-names:
    assumed: an email's result and errors are read by other names too
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.SingleEmailMessage message = new Messaging.SingleEmailMessage();
      Messaging.SendEmailResult result = Messaging.sendEmail(new List<Messaging.Email>{message}, false)[0];
      Messaging.SendEmailError error = result.getErrors()[0];
      System.debug(new List<Object>{result.success, result.getSuccess(), error.targetObjectId, error.getTargetObjectId()});
      System.debug(Messaging.renderEmailTemplate(contactId(), null, new List<String>{'Hi'})[0].isSuccess());
    output: |
      (false, false, null, null)
      true
  document-attachments:
    assumed: documents that are attached by the older method show among the entity attachments
    apex: |
      Messaging.SingleEmailMessage it = new Messaging.SingleEmailMessage();
      it.setDocumentAttachments(new List<Id>{'015000000000001AAA'});
      System.debug(it.getEntityAttachments());
    output: (015000000000001AAA)
