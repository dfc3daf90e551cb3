probes:
  additional-information-map:
    assumed: Datacloud.AdditionalInformationMap keeps what is set
    only_in_sfsim: it uses Datacloud, which parity does not send
    apex: |
      Datacloud.AdditionalInformationMap it = (Datacloud.AdditionalInformationMap) JSON.deserialize('{}', Datacloud.AdditionalInformationMap.class);
      it.name = 'name'; it.value = 'value';
      System.debug(new List<Object>{it.name, it.value});
      it = (Datacloud.AdditionalInformationMap) JSON.deserialize('{}', Datacloud.AdditionalInformationMap.class);
      it.setName('name'); it.setValue('value');
      System.debug(new List<Object>{it.getName(), it.getValue()});
    output: |
      (name, value)
      (name, value)
  assignment-rule-header:
    documented: Database.AssignmentRuleHeader keeps what is set
    source: Apex Reference Guide, "DmlOptions.AssignmentRuleHeader Class"
    apex: |
      Database.AssignmentRuleHeader it = new Database.AssignmentRuleHeader();
      it.assignmentRuleId = '001000000000000AAA'; it.useDefaultRule = false;
      System.debug(new List<Object>{it.assignmentRuleId, it.useDefaultRule});
    output: (001000000000000AAA, false)
  duplicate-rule-header:
    documented: Database.DuplicateRuleHeader keeps what is set
    source: Apex Reference Guide, "DMLOptions.DuplicateRuleHeader Class"
    apex: |
      Database.DuplicateRuleHeader it = new Database.DuplicateRuleHeader();
      it.allowSave = true; it.runAsCurrentUser = false;
      System.debug(new List<Object>{it.allowSave, it.runAsCurrentUser});
    output: (true, false)
  email-header:
    documented: Database.EmailHeader keeps what is set
    source: Apex Reference Guide, "DmlOptions.EmailHeader Class"
    apex: |
      Database.EmailHeader it = new Database.EmailHeader();
      it.triggerAutoResponseEmail = true; it.triggerOtherEmail = false; it.triggerUserEmail = true;
      System.debug(new List<Object>{it.triggerAutoResponseEmail, it.triggerOtherEmail, it.triggerUserEmail});
    output: (true, false, true)
  dml-options:
    documented: Database.DMLOptions keeps what is set
    source: Apex Reference Guide, "DMLOptions Class"
    apex: |
      Database.DMLOptions it = new Database.DMLOptions();
      it.allowFieldTruncation = true; it.optAllOrNone = false; it.localeOptions = 'de_DE'; it.assignmentRuleHeader = new Database.AssignmentRuleHeader();
      System.debug(new List<Object>{it.allowFieldTruncation, it.optAllOrNone, it.localeOptions, it.assignmentRuleHeader != null});
      it.emailHeader = new Database.EmailHeader();
      System.debug(it.emailHeader != null);
    output: |
      (true, false, de_DE, true)
      true
  dml-options-unlisted:
    assumed: Database.DMLOptions keeps what is set, also through members that the reference does not list
    apex: |
      Database.DMLOptions it = new Database.DMLOptions();
      it.duplicateRuleHeader = new Database.DuplicateRuleHeader();
      System.debug(it.duplicateRuleHeader != null);
    output: true
  change-event-header:
    documented: EventBus.ChangeEventHeader keeps what is set
    source: Apex Reference Guide, "ChangeEventHeader Class"
    apex: |
      EventBus.ChangeEventHeader it = new EventBus.ChangeEventHeader();
      it.entityName = 'entityName'; it.changeType = 'changeType'; it.recordIds = new List<String>{'recordIds'}; it.changedFields = new List<String>{'changedFields'};
      System.debug(new List<Object>{it.entityName, it.changeType, it.recordIds, it.changedFields});
      it.nulledFields = new List<String>{'nulledFields'}; it.diffFields = new List<String>{'diffFields'}; it.changeOrigin = 'changeOrigin'; it.transactionKey = 'transactionKey';
      System.debug(new List<Object>{it.nulledFields, it.diffFields, it.changeOrigin, it.transactionKey});
      it.sequenceNumber = 9; it.commitTimestamp = 10; it.commitNumber = 11; it.commitUser = 'commitUser';
      System.debug(new List<Object>{it.sequenceNumber, it.commitTimestamp, it.commitNumber, it.commitUser});
    output: |
      (entityName, changeType, (recordIds), (changedFields))
      ((nulledFields), (diffFields), changeOrigin, transactionKey)
      (9, 10, 11, commitUser)
  change-event-header-unlisted:
    assumed: EventBus.ChangeEventHeader keeps what is set, also through members that the reference does not list
    apex: |
      EventBus.ChangeEventHeader it = new EventBus.ChangeEventHeader();
      it.setEntityName('entityName'); it.setChangeType('changeType'); it.setRecordIds(new List<String>{'recordIds'}); it.setChangedFields(new List<String>{'changedFields'});
      System.debug(new List<Object>{it.getEntityName(), it.getChangeType(), it.getRecordIds(), it.getChangedFields()});
      it.setNulledFields(new List<String>{'nulledFields'}); it.setDiffFields(new List<String>{'diffFields'}); it.setChangeOrigin('changeOrigin'); it.setTransactionKey('transactionKey');
      System.debug(new List<Object>{it.getNulledFields(), it.getDiffFields(), it.getChangeOrigin(), it.getTransactionKey()});
      it.setSequenceNumber(9); it.setCommitTimestamp(10); it.setCommitNumber(11); it.setCommitUser('commitUser');
      System.debug(new List<Object>{it.getSequenceNumber(), it.getCommitTimestamp(), it.getCommitNumber(), it.getCommitUser()});
    output: |
      (entityName, changeType, (recordIds), (changedFields))
      ((nulledFields), (diffFields), changeOrigin, transactionKey)
      (9, 10, 11, commitUser)
  entity-link-segment-input:
    documented: ConnectApi.EntityLinkSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.EntityLinkSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.EntityLinkSegmentInput it = new ConnectApi.EntityLinkSegmentInput();
      it.entityId = 'entityId';
      System.debug(it.entityId);
    output: entityId
  hashtag-segment-input:
    documented: ConnectApi.HashtagSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.HashtagSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.HashtagSegmentInput it = new ConnectApi.HashtagSegmentInput();
      it.tag = 'tag';
      System.debug(it.tag);
    output: tag
  inline-image-segment-input:
    documented: ConnectApi.InlineImageSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.InlineImageSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.InlineImageSegmentInput it = new ConnectApi.InlineImageSegmentInput();
      it.altText = 'altText'; it.fileId = 'fileId';
      System.debug(new List<Object>{it.altText, it.fileId});
    output: (altText, fileId)
  link-segment-input:
    documented: ConnectApi.LinkSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.LinkSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.LinkSegmentInput it = new ConnectApi.LinkSegmentInput();
      it.url = 'url';
      System.debug(it.url);
    output: url
  markup-begin-segment-input:
    documented: ConnectApi.MarkupBeginSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.MarkupBeginSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.MarkupBeginSegmentInput it = new ConnectApi.MarkupBeginSegmentInput();
      it.altText = 'altText'; it.markupType = ConnectApi.MarkupType.Bold; it.url = 'url';
      System.debug(new List<Object>{it.altText, it.markupType, it.url});
    output: (altText, Bold, url)
  markup-end-segment-input:
    documented: ConnectApi.MarkupEndSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.MarkupEndSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.MarkupEndSegmentInput it = new ConnectApi.MarkupEndSegmentInput();
      it.markupType = ConnectApi.MarkupType.Bold;
      System.debug(it.markupType);
    output: Bold
  mention-segment-input:
    documented: ConnectApi.MentionSegmentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.MentionSegmentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.MentionSegmentInput it = new ConnectApi.MentionSegmentInput();
      it.id = 'id'; it.username = 'username';
      System.debug(new List<Object>{it.id, it.username});
    output: (id, username)
  comment-input:
    documented: ConnectApi.CommentInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.CommentInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.CommentInput it = new ConnectApi.CommentInput();
      it.body = new ConnectApi.MessageBodyInput(); it.threadParentId = 'threadParentId';
      System.debug(new List<Object>{it.body != null, it.threadParentId});
    output: (true, threadParentId)
  feed-element-input:
    documented: ConnectApi.FeedElementInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.FeedElementInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.FeedElementInput it = new ConnectApi.FeedItemInput();
      it.feedElementType = ConnectApi.FeedElementType.Bundle; it.subjectId = 'subjectId';
      System.debug(new List<Object>{it.feedElementType, it.subjectId});
    output: (Bundle, subjectId)
  feed-item-input:
    documented: ConnectApi.FeedItemInput keeps what is set
    source: Apex Reference Guide, "ConnectApi.FeedItemInput"
    only_in_sfsim: it uses ConnectApi, which parity does not send
    apex: |
      ConnectApi.FeedItemInput it = new ConnectApi.FeedItemInput();
      it.body = new ConnectApi.MessageBodyInput(); it.visibility = ConnectApi.FeedItemVisibilityType.AllUsers;
      System.debug(new List<Object>{it.body != null, it.visibility});
    output: (true, AllUsers)
  lead-convert:
    documented: Database.LeadConvert keeps what is set
    source: Apex Reference Guide, "LeadConvert Class"
    apex: |
      Database.LeadConvert it = new Database.LeadConvert();
      it.setLeadId('001000000000000AAA'); it.setConvertedStatus('convertedStatus'); it.setOwnerId('001000000000002AAA'); it.setAccountId('001000000000003AAA');
      System.debug(new List<Object>{it.getLeadId(), it.getConvertedStatus(), it.getOwnerId(), it.getAccountId()});
      it.setContactId('001000000000004AAA'); it.setOpportunityId('001000000000005AAA'); it.setOpportunityName('opportunityName'); it.setDoNotCreateOpportunity(false);
      System.debug(new List<Object>{it.getContactId(), it.getOpportunityId(), it.getOpportunityName(), it.getDoNotCreateOpportunity(), it.isDoNotCreateOpportunity()});
      it.setOverwriteLeadSource(true); it.setSendNotificationEmail(false);
      System.debug(new List<Object>{it.getOverwriteLeadSource(), it.isOverwriteLeadSource(), it.getSendNotificationEmail(), it.isSendNotificationEmail()});
    output: |
      (001000000000000AAA, convertedStatus, 001000000000002AAA, 001000000000003AAA)
      (001000000000004AAA, 001000000000005AAA, opportunityName, false, false)
      (true, true, false, false)
  lead-convert-unlisted:
    assumed: Database.LeadConvert keeps what is set, also through members that the reference does not list
    apex: |
      Database.LeadConvert it = new Database.LeadConvert();
      it.leadId = '001000000000000AAA'; it.convertedStatus = 'convertedStatus'; it.ownerId = '001000000000002AAA'; it.accountId = '001000000000003AAA';
      System.debug(new List<Object>{it.leadId, it.convertedStatus, it.ownerId, it.accountId});
      it.contactId = '001000000000004AAA'; it.opportunityId = '001000000000005AAA'; it.opportunityName = 'opportunityName'; it.doNotCreateOpportunity = false;
      System.debug(new List<Object>{it.contactId, it.opportunityId, it.opportunityName, it.doNotCreateOpportunity});
      it.overwriteLeadSource = true; it.sendNotificationEmail = false;
      System.debug(new List<Object>{it.overwriteLeadSource, it.sendNotificationEmail});
    output: |
      (001000000000000AAA, convertedStatus, 001000000000002AAA, 001000000000003AAA)
      (001000000000004AAA, 001000000000005AAA, opportunityName, false)
      (true, false)
  inbound-email-result:
    documented: Messaging.InboundEmailResult keeps what is set
    source: Apex Reference Guide, "InboundEmailResult Class"
    apex: |
      Messaging.InboundEmailResult it = new Messaging.InboundEmailResult();
      it.message = 'message'; it.success = false;
      System.debug(new List<Object>{it.message, it.success});
    output: (message, false)
  inbound-email:
    documented: Messaging.InboundEmail keeps what is set
    source: Apex Reference Guide, "InboundEmail Class"
    apex: |
      Messaging.InboundEmail it = new Messaging.InboundEmail();
      it.headers = new List<Messaging.InboundEmail.Header>{new Messaging.InboundEmail.Header()}; it.fromAddress = 'fromAddress'; it.fromName = 'fromName'; it.replyTo = 'replyTo';
      System.debug(new List<Object>{it.headers.size(), it.fromAddress, it.fromName, it.replyTo});
      it.subject = 'subject'; it.toAddresses = new List<String>{'toAddresses'}; it.ccAddresses = new List<String>{'ccAddresses'}; it.references = new List<String>{'references'};
      System.debug(new List<Object>{it.subject, it.toAddresses, it.ccAddresses, it.references});
      it.inReplyTo = 'inReplyTo'; it.messageId = 'messageId'; it.htmlBody = 'htmlBody'; it.htmlBodyIsTruncated = false;
      System.debug(new List<Object>{it.inReplyTo, it.messageId, it.htmlBody, it.htmlBodyIsTruncated});
      it.plainTextBody = 'plainTextBody'; it.plainTextBodyIsTruncated = false; it.textAttachments = new List<Messaging.InboundEmail.TextAttachment>{new Messaging.InboundEmail.TextAttachment()}; it.binaryAttachments = new List<Messaging.InboundEmail.BinaryAttachment>{new Messaging.InboundEmail.BinaryAttachment()};
      System.debug(new List<Object>{it.plainTextBody, it.plainTextBodyIsTruncated, it.textAttachments.size(), it.binaryAttachments.size()});
    output: |
      (1, fromAddress, fromName, replyTo)
      (subject, (toAddresses), (ccAddresses), (references))
      (inReplyTo, messageId, htmlBody, false)
      (plainTextBody, false, 1, 1)
  inbound-email-header:
    documented: Messaging.InboundEmail.Header keeps what is set
    source: Apex Reference Guide, "InboundEmail.Header Class"
    apex: |
      Messaging.InboundEmail.Header it = new Messaging.InboundEmail.Header();
      it.name = 'name'; it.value = 'value';
      System.debug(new List<Object>{it.name, it.value});
    output: (name, value)
  inbound-email-binary-attachment:
    documented: Messaging.InboundEmail.BinaryAttachment keeps what is set
    source: Apex Reference Guide, "InboundEmail.BinaryAttachment Class"
    apex: |
      Messaging.InboundEmail.BinaryAttachment it = new Messaging.InboundEmail.BinaryAttachment();
      it.headers = new List<Messaging.InboundEmail.Header>{new Messaging.InboundEmail.Header()}; it.body = Blob.valueOf('abc'); it.fileName = 'fileName'; it.mimeTypeSubType = 'mimeTypeSubType';
      System.debug(new List<Object>{it.headers.size(), it.body.size(), it.fileName, it.mimeTypeSubType});
    output: (1, 3, fileName, mimeTypeSubType)
  inbound-email-text-attachment:
    documented: Messaging.InboundEmail.TextAttachment keeps what is set
    source: Apex Reference Guide, "InboundEmail.TextAttachment Class"
    apex: |
      Messaging.InboundEmail.TextAttachment it = new Messaging.InboundEmail.TextAttachment();
      it.headers = new List<Messaging.InboundEmail.Header>{new Messaging.InboundEmail.Header()}; it.body = 'body'; it.bodyIsTruncated = true; it.charset = 'UTF-8';
      System.debug(new List<Object>{it.headers.size(), it.body, it.bodyIsTruncated, it.charset});
      it.fileName = 'fileName'; it.mimeTypeSubType = 'mimeTypeSubType';
      System.debug(new List<Object>{it.fileName, it.mimeTypeSubType});
    output: |
      (1, body, true, UTF-8)
      (fileName, mimeTypeSubType)
  inbound-envelope:
    documented: Messaging.InboundEnvelope keeps what is set
    source: Apex Reference Guide, "InboundEnvelope Class"
    apex: |
      Messaging.InboundEnvelope it = new Messaging.InboundEnvelope();
      it.fromAddress = 'fromAddress'; it.toAddress = 'toAddress';
      System.debug(new List<Object>{it.fromAddress, it.toAddress});
    output: (fromAddress, toAddress)
  email:
    documented: Messaging.Email keeps what is set
    source: Apex Reference Guide, "Email Class (Base Email Methods)"
    apex: |
      Messaging.Email it = new Messaging.SingleEmailMessage();
      it.setBccSender(true); it.setReplyTo('replyTo'); it.setSaveAsActivity(false); it.setSenderDisplayName('senderDisplayName');
      System.debug(new List<Object>{it.getBccSender(), it.getReplyTo(), it.getSaveAsActivity(), it.getSenderDisplayName()});
      it.setUseSignature(true);
      System.debug(it.getUseSignature());
    output: |
      (true, replyTo, false, senderDisplayName)
      true
  email-unlisted:
    assumed: Messaging.Email keeps what is set, also through members that the reference does not list
    apex: |
      Messaging.Email it = new Messaging.SingleEmailMessage();
      it.bccSender = true; it.emailPriority = 'High'; it.replyTo = 'replyTo'; it.saveAsActivity = false;
      System.debug(new List<Object>{it.bccSender, it.emailPriority, it.replyTo, it.saveAsActivity});
      it.senderDisplayName = 'senderDisplayName'; it.subject = 'subject'; it.useSignature = true;
      System.debug(new List<Object>{it.senderDisplayName, it.subject, it.useSignature});
      it = new Messaging.SingleEmailMessage();
      it.setBccSender(true); it.setEmailPriority('High'); it.setSaveAsActivity(false); it.setSubject('subject');
      System.debug(new List<Object>{it.isBccSender(), it.getEmailPriority(), it.isSaveAsActivity(), it.getSubject()});
      it.setUseSignature(true);
      System.debug(it.isUseSignature());
    output: |
      (true, High, replyTo, false)
      (senderDisplayName, subject, true)
      (true, High, false, subject)
      true
  single-email-message:
    documented: Messaging.SingleEmailMessage keeps what is set
    source: Apex Reference Guide, "SingleEmailMessage Class" and "Email Class (Base Email Methods)"
    apex: |
      Messaging.SingleEmailMessage it = new Messaging.SingleEmailMessage();
      it.setBccSender(true); it.setReplyTo('replyTo'); it.setSaveAsActivity(false); it.setSenderDisplayName('senderDisplayName');
      System.debug(new List<Object>{it.getBccSender(), it.getReplyTo(), it.getSaveAsActivity(), it.getSenderDisplayName()});
      it.setSubject('subject'); it.setUseSignature(true); it.setToAddresses(new List<String>{'toAddresses'}); it.setCcAddresses(new List<String>{'ccAddresses'});
      System.debug(new List<Object>{it.getSubject(), it.getUseSignature(), it.getToAddresses(), it.getCcAddresses()});
      it.setBccAddresses(new List<String>{'bccAddresses'}); it.setPlainTextBody('plainTextBody'); it.setHtmlBody('htmlBody'); it.setCharset('UTF-8');
      System.debug(new List<Object>{it.getBccAddresses(), it.getPlainTextBody(), it.getHtmlBody(), it.getCharset()});
      it.setInReplyTo('inReplyTo'); it.setReferences('references'); it.setOptOutPolicy('FILTER'); it.setOrgWideEmailAddressId('001000000000016AAA');
      System.debug(new List<Object>{it.getInReplyTo(), it.getReferences(), it.getOptOutPolicy(), it.getOrgWideEmailAddressId()});
      it.setTargetObjectId('001000000000017AAA'); it.setTemplateId('001000000000018AAA'); it.setWhatId('001000000000019AAA'); it.setTreatBodiesAsTemplate(true);
      System.debug(new List<Object>{it.getTargetObjectId(), it.getTemplateId(), it.getWhatId(), it.getTreatBodiesAsTemplate()});
      it.setTreatTargetObjectAsRecipient(false); it.setEntityAttachments(new List<String>{'entityAttachments'}); it.setFileAttachments(new List<Messaging.EmailFileAttachment>{new Messaging.EmailFileAttachment()}); it.setOneClickPost(true);
      System.debug(new List<Object>{it.getTreatTargetObjectAsRecipient(), it.getEntityAttachments(), it.getFileAttachments().size(), it.getOneClickPost()});
      it.setUnsubscribeComment('unsubscribeComment'); it.setUnsubscribeUrls(new List<String>{'unsubscribeUrls'});
      System.debug(new List<Object>{it.getUnsubscribeComment(), it.getUnsubscribeUrls()});
    output: |
      (true, replyTo, false, senderDisplayName)
      (subject, true, (toAddresses), (ccAddresses))
      ((bccAddresses), plainTextBody, htmlBody, UTF-8)
      (inReplyTo, references, FILTER, 001000000000016AAA)
      (001000000000017AAA, 001000000000018AAA, 001000000000019AAA, true)
      (false, (entityAttachments), 1, true)
      (unsubscribeComment, (unsubscribeUrls))
  single-email-message-unlisted:
    assumed: Messaging.SingleEmailMessage keeps what is set, also through members that the reference does not list
    apex: |
      Messaging.SingleEmailMessage it = new Messaging.SingleEmailMessage();
      it.bccSender = true; it.emailPriority = 'High'; it.replyTo = 'replyTo'; it.saveAsActivity = false;
      System.debug(new List<Object>{it.bccSender, it.emailPriority, it.replyTo, it.saveAsActivity});
      it.senderDisplayName = 'senderDisplayName'; it.subject = 'subject'; it.useSignature = true; it.toAddresses = new List<String>{'toAddresses'};
      System.debug(new List<Object>{it.senderDisplayName, it.subject, it.useSignature, it.toAddresses});
      it.ccAddresses = new List<String>{'ccAddresses'}; it.bccAddresses = new List<String>{'bccAddresses'}; it.plainTextBody = 'plainTextBody'; it.htmlBody = 'htmlBody';
      System.debug(new List<Object>{it.ccAddresses, it.bccAddresses, it.plainTextBody, it.htmlBody});
      it.charset = 'UTF-8'; it.inReplyTo = 'inReplyTo'; it.references = 'references'; it.optOutPolicy = 'FILTER';
      System.debug(new List<Object>{it.charset, it.inReplyTo, it.references, it.optOutPolicy});
      it.orgWideEmailAddressId = '001000000000016AAA'; it.targetObjectId = '001000000000017AAA'; it.templateId = '001000000000018AAA'; it.whatId = '001000000000019AAA';
      System.debug(new List<Object>{it.orgWideEmailAddressId, it.targetObjectId, it.templateId, it.whatId});
      it.treatBodiesAsTemplate = true; it.treatTargetObjectAsRecipient = false; it.entityAttachments = new List<String>{'entityAttachments'}; it.fileAttachments = new List<Messaging.EmailFileAttachment>{new Messaging.EmailFileAttachment()};
      System.debug(new List<Object>{it.treatBodiesAsTemplate, it.treatTargetObjectAsRecipient, it.entityAttachments, it.fileAttachments.size()});
      it.oneClickPost = true; it.unsubscribeComment = 'unsubscribeComment'; it.unsubscribeUrls = new List<String>{'unsubscribeUrls'};
      System.debug(new List<Object>{it.oneClickPost, it.unsubscribeComment, it.unsubscribeUrls});
      it = new Messaging.SingleEmailMessage();
      it.setBccSender(true); it.setEmailPriority('High'); it.setSaveAsActivity(false); it.setUseSignature(true);
      System.debug(new List<Object>{it.isBccSender(), it.getEmailPriority(), it.isSaveAsActivity(), it.isUseSignature()});
      it.setTreatBodiesAsTemplate(true); it.setTreatTargetObjectAsRecipient(false); it.setOneClickPost(true);
      System.debug(new List<Object>{it.isTreatBodiesAsTemplate(), it.isTreatTargetObjectAsRecipient(), it.isOneClickPost()});
    output: |
      (true, High, replyTo, false)
      (senderDisplayName, subject, true, (toAddresses))
      ((ccAddresses), (bccAddresses), plainTextBody, htmlBody)
      (UTF-8, inReplyTo, references, FILTER)
      (001000000000016AAA, 001000000000017AAA, 001000000000018AAA, 001000000000019AAA)
      (true, false, (entityAttachments), 1)
      (true, unsubscribeComment, (unsubscribeUrls))
      (true, High, false, true)
      (true, false, true)
  mass-email-message:
    documented: Messaging.MassEmailMessage keeps what is set
    source: Apex Reference Guide, "MassEmailMessage Class" and "Email Class (Base Email Methods)"
    apex: |
      Messaging.MassEmailMessage it = new Messaging.MassEmailMessage();
      it.setBccSender(true); it.setReplyTo('replyTo'); it.setSaveAsActivity(false); it.setSenderDisplayName('senderDisplayName');
      System.debug(new List<Object>{it.getBccSender(), it.getReplyTo(), it.getSaveAsActivity(), it.getSenderDisplayName()});
      it.setUseSignature(true); it.setDescription('description'); it.setTargetObjectIds(new List<Id>{'001000000000001AAA'}); it.setTemplateId('001000000000009AAA');
      System.debug(new List<Object>{it.getUseSignature(), it.getDescription(), it.getTargetObjectIds(), it.getTemplateId()});
      it.setWhatIds(new List<Id>{'001000000000001AAA'});
      System.debug(it.getWhatIds());
    output: |
      (true, replyTo, false, senderDisplayName)
      (true, description, (001000000000001AAA), 001000000000009AAA)
      (001000000000001AAA)
  mass-email-message-unlisted:
    assumed: Messaging.MassEmailMessage keeps what is set, also through members that the reference does not list
    apex: |
      Messaging.MassEmailMessage it = new Messaging.MassEmailMessage();
      it.bccSender = true; it.emailPriority = 'High'; it.replyTo = 'replyTo'; it.saveAsActivity = false;
      System.debug(new List<Object>{it.bccSender, it.emailPriority, it.replyTo, it.saveAsActivity});
      it.senderDisplayName = 'senderDisplayName'; it.subject = 'subject'; it.useSignature = true; it.description = 'description';
      System.debug(new List<Object>{it.senderDisplayName, it.subject, it.useSignature, it.description});
      it.targetObjectIds = new List<Id>{'001000000000001AAA'}; it.templateId = '001000000000009AAA'; it.whatIds = new List<Id>{'001000000000001AAA'};
      System.debug(new List<Object>{it.targetObjectIds, it.templateId, it.whatIds});
      it = new Messaging.MassEmailMessage();
      it.setBccSender(true); it.setEmailPriority('High'); it.setSaveAsActivity(false); it.setSubject('subject');
      System.debug(new List<Object>{it.isBccSender(), it.getEmailPriority(), it.isSaveAsActivity(), it.getSubject()});
      it.setUseSignature(true);
      System.debug(it.isUseSignature());
    output: |
      (true, High, replyTo, false)
      (senderDisplayName, subject, true, description)
      ((001000000000001AAA), 001000000000009AAA, (001000000000001AAA))
      (true, High, false, subject)
      true
  email-file-attachment:
    documented: Messaging.EmailFileAttachment keeps what is set
    source: Apex Reference Guide, "EmailFileAttachment Class"
    apex: |
      Messaging.EmailFileAttachment it = new Messaging.EmailFileAttachment();
      it.body = Blob.valueOf('abc'); it.contentType = 'contentType'; it.fileName = 'fileName'; it.inline = false;
      System.debug(new List<Object>{it.body.size(), it.contentType, it.fileName, it.inline});
    output: (3, contentType, fileName, false)
  email-file-attachment-unlisted:
    assumed: Messaging.EmailFileAttachment keeps what is set, also through members that the reference does not list
    apex: |
      Messaging.EmailFileAttachment it = new Messaging.EmailFileAttachment();
      it.setBody(Blob.valueOf('abc')); it.setContentType('contentType'); it.setFileName('fileName'); it.setInline(false);
      System.debug(new List<Object>{it.getBody().size(), it.getContentType(), it.getFileName(), it.getInline(), it.isInline()});
    output: (3, contentType, fileName, false, false)
  render-email-template-error:
    assumed: Messaging.RenderEmailTemplateError keeps what is set
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.RenderEmailTemplateError it = (Messaging.RenderEmailTemplateError) JSON.deserialize('{}', Messaging.RenderEmailTemplateError.class);
      it.fieldName = 'fieldName'; it.message = 'message'; it.offset = 3; it.statusCode = StatusCode.ALERT_NOTIFICATION_LIMIT_EXCEEDED;
      System.debug(new List<Object>{it.fieldName, it.message, it.offset, it.statusCode});
      it = (Messaging.RenderEmailTemplateError) JSON.deserialize('{}', Messaging.RenderEmailTemplateError.class);
      it.setFieldName('fieldName'); it.setMessage('message'); it.setOffset(3); it.setStatusCode(StatusCode.ALERT_NOTIFICATION_LIMIT_EXCEEDED);
      System.debug(new List<Object>{it.getFieldName(), it.getMessage(), it.getOffset(), it.getStatusCode()});
    output: |
      (fieldName, message, 3, ALERT_NOTIFICATION_LIMIT_EXCEEDED)
      (fieldName, message, 3, ALERT_NOTIFICATION_LIMIT_EXCEEDED)
  custom-notification:
    documented: Messaging.CustomNotification keeps what is set
    source: Apex Reference Guide, "CustomNotification Class"
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.CustomNotification it = new Messaging.CustomNotification();
      it.setNotificationTypeId('notificationTypeId'); it.setSenderId('senderId'); it.setTitle('title'); it.setBody('body');
      System.debug(new List<Object>{it.getNotificationTypeId(), it.getSenderId(), it.getTitle(), it.getBody()});
      it.setTargetId('targetId'); it.setTargetPageRef('targetPageRef');
      System.debug(new List<Object>{it.getTargetId(), it.getTargetPageRef()});
    output: |
      (notificationTypeId, senderId, title, body)
      (targetId, targetPageRef)
  custom-notification-unlisted:
    assumed: Messaging.CustomNotification keeps what is set, also through members that the reference does not list
    only_in_sfsim: it uses Messaging, which parity does not send
    apex: |
      Messaging.CustomNotification it = new Messaging.CustomNotification();
      it.notificationTypeId = 'notificationTypeId'; it.senderId = 'senderId'; it.title = 'title'; it.body = 'body';
      System.debug(new List<Object>{it.notificationTypeId, it.senderId, it.title, it.body});
      it.targetId = 'targetId'; it.targetPageRef = 'targetPageRef';
      System.debug(new List<Object>{it.targetId, it.targetPageRef});
    output: |
      (notificationTypeId, senderId, title, body)
      (targetId, targetPageRef)
  custom-metadata:
    documented: Metadata.CustomMetadata keeps what is set
    source: Apex Reference Guide, "CustomMetadata Class"
    apex: |
      Metadata.CustomMetadata it = new Metadata.CustomMetadata();
      it.description = 'description'; it.label = 'label'; it.protected_x = true; it.values = new List<Metadata.CustomMetadataValue>{new Metadata.CustomMetadataValue()};
      System.debug(new List<Object>{it.description, it.label, it.protected_x, it.values.size()});
    output: (description, label, true, 1)
  deploy-details:
    documented: Metadata.DeployDetails keeps what is set
    source: Apex Reference Guide, "DeployDetails Class"
    apex: |
      Metadata.DeployDetails it = new Metadata.DeployDetails();
      it.componentFailures = new List<Metadata.DeployMessage>{new Metadata.DeployMessage()}; it.componentSuccesses = new List<Metadata.DeployMessage>{new Metadata.DeployMessage()};
      System.debug(new List<Object>{it.componentFailures.size(), it.componentSuccesses.size()});
    output: (1, 1)
  deploy-message:
    documented: Metadata.DeployMessage keeps what is set
    source: Apex Reference Guide, "DeployMessage Class"
    only_in_sfsim: it uses Metadata, which parity does not send
    apex: |
      Metadata.DeployMessage it = new Metadata.DeployMessage();
      it.changed = true; it.columnNumber = 2; it.componentType = 'componentType'; it.created = false;
      System.debug(new List<Object>{it.changed, it.columnNumber, it.componentType, it.created});
      it.createdDate = Datetime.newInstanceGmt(2027, 1, 5); it.deleted = false; it.fileName = 'fileName'; it.fullName = 'fullName';
      System.debug(new List<Object>{it.createdDate, it.deleted, it.fileName, it.fullName});
      it.id = '001000000000008AAA'; it.lineNumber = 10; it.problem = 'problem'; it.problemType = Metadata.DeployProblemType.Error;
      System.debug(new List<Object>{it.id, it.lineNumber, it.problem, it.problemType});
      it.success = true;
      System.debug(it.success);
    output: |
      (true, 2, componentType, false)
      (2027-01-05 00:00:00, false, fileName, fullName)
      (001000000000008AAA, 10, problem, Error)
      true
  deploy-result:
    documented: Metadata.DeployResult keeps what is set
    source: Apex Reference Guide, "DeployResult Class"
    only_in_sfsim: it uses Metadata, which parity does not send
    apex: |
      Metadata.DeployResult it = new Metadata.DeployResult();
      it.canceledBy = 'canceledBy'; it.canceledByName = 'canceledByName'; it.checkOnly = true; it.completedDate = Datetime.newInstanceGmt(2027, 1, 4);
      System.debug(new List<Object>{it.canceledBy, it.canceledByName, it.checkOnly, it.completedDate});
      it.createdBy = 'createdBy'; it.createdByName = 'createdByName'; it.createdDate = Datetime.newInstanceGmt(2027, 1, 7); it.details = new Metadata.DeployDetails();
      System.debug(new List<Object>{it.createdBy, it.createdByName, it.createdDate, it.details != null});
      it.done = true; it.errorMessage = 'errorMessage'; it.errorStatusCode = Metadata.StatusCode.ALERT_NOTIFICATION_LIMIT_EXCEEDED; it.id = '001000000000011AAA';
      System.debug(new List<Object>{it.done, it.errorMessage, it.errorStatusCode, it.id});
      it.ignoreWarnings = true; it.lastModifiedDate = Datetime.newInstanceGmt(2027, 1, 14); it.messages = new List<Metadata.DeployMessage>{new Metadata.DeployMessage()}; it.numberComponentErrors = 16;
      System.debug(new List<Object>{it.ignoreWarnings, it.lastModifiedDate, it.messages.size(), it.numberComponentErrors});
      it.numberComponentsDeployed = 17; it.numberComponentsTotal = 18; it.rollbackOnError = true; it.startDate = Datetime.newInstanceGmt(2027, 1, 20);
      System.debug(new List<Object>{it.numberComponentsDeployed, it.numberComponentsTotal, it.rollbackOnError, it.startDate});
      it.stateDetail = 'stateDetail'; it.status = Metadata.DeployStatus.Canceled; it.success = true;
      System.debug(new List<Object>{it.stateDetail, it.status, it.success});
    output: |
      (canceledBy, canceledByName, true, 2027-01-04 00:00:00)
      (createdBy, createdByName, 2027-01-07 00:00:00, true)
      (true, errorMessage, ALERT_NOTIFICATION_LIMIT_EXCEEDED, 001000000000011AAA)
      (true, 2027-01-14 00:00:00, 1, 16)
      (17, 18, true, 2027-01-20 00:00:00)
      (stateDetail, Canceled, true)
  user-data:
    documented: Auth.UserData keeps what is set
    source: Apex Reference Guide, "UserData Class"
    apex: |
      Auth.UserData it = new Auth.UserData(null, null, null, null, null, null, null, null, null, null, null);
      it.identifier = 'identifier'; it.firstName = 'firstName'; it.lastName = 'lastName'; it.fullName = 'fullName';
      System.debug(new List<Object>{it.identifier, it.firstName, it.lastName, it.fullName});
      it.email = 'email'; it.link = 'link'; it.username = 'username'; it.locale = 'locale';
      System.debug(new List<Object>{it.email, it.link, it.username, it.locale});
      it.provider = 'provider'; it.siteLoginUrl = 'siteLoginUrl'; it.attributeMap = new Map<String, String>{'a' => 'b'}; it.idToken = 'idToken';
      System.debug(new List<Object>{it.provider, it.siteLoginUrl, it.attributeMap, it.idToken});
      it.userInfoJSONString = 'userInfoJSONString';
      System.debug(it.userInfoJSONString);
    output: |
      (identifier, firstName, lastName, fullName)
      (email, link, username, locale)
      (provider, siteLoginUrl, {a=b}, idToken)
      userInfoJSONString
  user-data-with-tokens:
    documented: a user's data is made with or without its tokens
    source: Apex Reference Guide, "UserData Class"
    apex: |
      Auth.UserData it = new Auth.UserData('id', 'first', 'last', 'full', 'email', 'link', 'user', 'locale', 'provider', 'url', null, 'token', 'json');
      System.debug(new List<Object>{it.identifier, it.firstName, it.lastName, it.fullName, it.email, it.link, it.username, it.locale, it.provider, it.siteLoginUrl});
      System.debug(new List<Object>{it.idToken, it.userInfoJSONString});
    output: |
      (id, first, last, full, email, link, user, locale, provider, url)
      (token, json)
  metadata-clones:
    documented: a clone of metadata or of a result has its values, and is another object
    source: Apex Reference Guide, "Metadata Class" and "CustomMetadata Class" and "DeployResult Class"
    only_in_sfsim: it uses Metadata, which parity does not send
    apex: |
      Metadata.CustomMetadata record = new Metadata.CustomMetadata();
      record.label = 'first';
      Metadata.CustomMetadata copy = (Metadata.CustomMetadata) record.clone(), viaParent = (Metadata.CustomMetadata) ((Metadata.Metadata) record).clone();
      record.label = 'changed';
      System.debug(new List<Object>{copy.label, viaParent.label});
      Metadata.CustomMetadataValue value = new Metadata.CustomMetadataValue();
      value.field = 'Size__c';
      Metadata.DeployMessage message = new Metadata.DeployMessage();
      message.problem = 'wrong';
      Metadata.DeployDetails details = new Metadata.DeployDetails();
      details.componentFailures = new List<Metadata.DeployMessage>{message};
      Metadata.DeployResult result = new Metadata.DeployResult();
      result.done = true;
      System.debug(new List<Object>{((Metadata.CustomMetadataValue) value.clone()).field, ((Metadata.DeployMessage) message.clone()).problem});
      System.debug(new List<Object>{((Metadata.DeployDetails) details.clone()).componentFailures.size(), ((Metadata.DeployResult) result.clone()).done});
    output: |
      (first, first)
      (Size__c, wrong)
      (1, true)
  container:
    documented: metadata is taken out of a container again
    source: Apex Reference Guide, "DeployContainer Class"
    apex: |
      Metadata.CustomMetadata record = new Metadata.CustomMetadata();
      record.fullName = 'Rate.First';
      Metadata.DeployContainer it = new Metadata.DeployContainer();
      it.addMetadata(record);
      System.debug(new List<Object>{it.getMetadata().size(), it.removeMetadata(record), it.removeMetadata(record)});
    output: (1, true, false)
  container-as-properties:
    assumed: the getters in container can be read as properties
    apex: |
      Metadata.CustomMetadata record = new Metadata.CustomMetadata();
      record.fullName = 'Rate.First';
      Metadata.DeployContainer it = new Metadata.DeployContainer();
      it.addMetadata(record);
      System.debug(new List<Object>{it.metadata.size(), it.removeMetadata(record), it.removeMetadata(record)});
    output: (1, true, false)
  callback-context:
    assumed: a callback's context that code makes has no job
    only_in_sfsim: it uses Metadata, which parity does not send
    apex: System.debug(new Metadata.DeployCallbackContext().getCallbackJobId());
    output: 'null'
