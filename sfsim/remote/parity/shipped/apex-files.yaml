files:
  Make.cls: |
    public class Make {
        public static List<String> log = new List<String>();
    }
  OnVersion.trigger: |
    trigger OnVersion on ContentVersion (before insert, after insert) {
        Make.log.add('version ' + Trigger.operationType);
    }
  OnDocument.trigger: |
    trigger OnDocument on ContentDocument (before insert, after insert, before delete) {
        Make.log.add('document ' + Trigger.operationType);
    }
  OnLink.trigger: |
    trigger OnLink on ContentDocumentLink (after insert, before delete) {
        Make.log.add('link ' + Trigger.operationType);
        if (Trigger.isInsert && Trigger.new[0].LinkedEntityId.getSObjectType() == Lead.SObjectType) Trigger.new[0].addError('not on leads');
    }
setup: |
  ContentVersion file(Id location) {
      ContentVersion version = new ContentVersion(PathOnClient = 'C:\\docs\\Notes.TXT', VersionData = Blob.valueOf('abc'), FirstPublishLocationId = location);
      insert version;
      return [SELECT ContentDocumentId FROM ContentVersion WHERE Id = :version.Id];
  }
  Id account() {
      Account account = new Account(Name = 'Acme');
      insert account;
      return account.Id;
  }

probes:
  first-version-makes-document:
    documented: a first version makes its document, which shows it
    source: Object Reference, "ContentVersion"
    needs_empty: [ContentDocument, ContentVersion]
    apex: |
      ContentVersion first = file(null);
      ContentVersion v = [SELECT Title, FileType, FileExtension, ContentSize, Checksum, VersionNumber, IsLatest FROM ContentVersion];
      System.debug(new List<Object>{v.Title, v.FileType, v.FileExtension, v.ContentSize, v.Checksum, v.VersionNumber, v.IsLatest});
      ContentDocument d = [SELECT Title, ContentSize, LatestPublishedVersionId FROM ContentDocument];
      System.debug(new List<Object>{d.Id == first.ContentDocumentId, d.Title, d.ContentSize, d.LatestPublishedVersionId == first.Id});
      System.debug(Limits.getDmlStatements() + ' ' + Limits.getDmlRows());
    output: |
      (Notes, TEXT, txt, 3, 900150983cd24fb0d6963f7d28e17f72, 1, true)
      (true, Notes, 3, true)
      1 1
  order-triggers-links-owner:
    assumed: the order of the triggers, and the links to the owner and the first location
    only_in_sfsim: it needs the class Make
    apex: |
      Id documentId = file(account()).ContentDocumentId;
      System.debug(Make.log);
      for (ContentDocumentLink link : [SELECT LinkedEntity.Type, ShareType FROM ContentDocumentLink WHERE ContentDocumentId = :documentId])
          System.debug(link.LinkedEntity.Type + ' ' + link.ShareType);
    output: |
      (version BEFORE_INSERT, document BEFORE_INSERT, document AFTER_INSERT, link AFTER_INSERT, link AFTER_INSERT, version AFTER_INSERT)
      User I
      Account V
  link-trigger-refuse-version:
    assumed: a link's trigger can refuse the version, and then nothing of the file stays
    only_in_sfsim: it needs a trigger
    apex: |
      Lead lead = new Lead(LastName = 'L', Company = 'C');
      insert lead;
      Database.SaveResult result = Database.insert(new ContentVersion(PathOnClient = 'a.pdf', VersionData = Blob.valueOf('a'), FirstPublishLocationId = lead.Id), false);
      System.debug(result.getErrors()[0].getMessage() + ' ' + [SELECT COUNT() FROM ContentDocument]);
    output: not on leads 0
  later-version-becomes-latest:
    documented: a later version becomes the latest, and only that one can be updated
    source: Object Reference, "ContentVersion"
    needs_empty: [ContentDocument, ContentVersion]
    apex: |
      ContentVersion first = file(null);
      insert new ContentVersion(ContentDocumentId = first.ContentDocumentId, PathOnClient = 'New.docx', VersionData = Blob.valueOf('abcde'));
      for (ContentVersion v : [SELECT VersionNumber, IsLatest FROM ContentVersion ORDER BY VersionNumber]) System.debug(v.VersionNumber + ' ' + v.IsLatest);
      ContentDocument d = [SELECT Title, FileType, ContentSize FROM ContentDocument];
      System.debug(d.Title + ' ' + d.FileType + ' ' + d.ContentSize);
      update new ContentDocument(Id = d.Id, Title = 'Renamed');
      System.debug([SELECT Title FROM ContentVersion WHERE IsLatest = true].Title);
      System.debug(Database.update(new ContentVersion(Id = first.Id, Title = 'x'), false).isSuccess());
    output: |
      1 false
      2 true
      New WORD_X 5
      Renamed
      false
  version-needs-content-cannot:
    documented: a version needs content, cannot be deleted, and a document cannot be inserted
    source: Object Reference, "ContentVersion"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.debug(Database.insert(new ContentVersion(Title = 't', PathOnClient = 'a.txt'), false).getErrors()[0].getMessage());
      System.debug(Database.insert(new ContentVersion(Title = 't', VersionData = Blob.valueOf('a')), false).isSuccess());
      System.debug(Database.insert(new ContentVersion(Title = 't', ContentUrl = 'https://example.com'), false).isSuccess());
      Database.delete(file(null).Id);
      -- next
      Database.insert((SObject) new ContentDocument());
    output: |
      Required fields are missing: [VersionData]
      false
      true
      ! ...DML operation DELETE not allowed on ContentVersion
      ! ...DML operation INSERT not allowed on ContentDocument
  deleting-document-takes-versions:
    documented: deleting a document takes its versions and links without their triggers, and undelete brings them back
    source: Object Reference, "ContentDocument"
    only_in_sfsim: it needs the class Make
    apex: |
      Id accountId = account();
      Id documentId = file(accountId).ContentDocumentId;
      Make.log.clear();
      Database.delete(documentId);
      System.debug(Make.log + ' ' + [SELECT COUNT() FROM ContentVersion] + [SELECT COUNT() FROM ContentDocumentLink WHERE LinkedEntityId = :accountId]);
      Database.undelete(documentId);
      System.debug('' + [SELECT COUNT() FROM ContentVersion] + [SELECT COUNT() FROM ContentDocumentLink WHERE LinkedEntityId = :accountId]);
      Database.delete(accountId);
      System.debug([SELECT COUNT() FROM ContentDocument]);
    output: |
      (document BEFORE_DELETE) 00
      11
      1
  second-link-same-record:
    assumed: a second link to the same record, and a record's collaborators
    only_in_sfsim: its answer has Ids that only one org has
    apex: |
      Id accountId = account();
      ContentDocumentLink link = new ContentDocumentLink(ContentDocumentId = file(accountId).ContentDocumentId, LinkedEntityId = accountId);
      System.debug(Database.insert(link, false).getErrors()[0].getMessage());
      link.LinkedEntityId = account();
      link.ShareType = 'C';
      System.debug(Database.insert(link, false).getErrors()[0].getMessage());
    output: |
      Document with ID: 069... is already linked with the entity with ID: 001...
      Invalid sharing type C
  query-links-must-filter:
    documented: a query of links must filter on the link, the file or the record
    source: Object Reference, "ContentDocumentLink"
    needs_empty: [Account]
    apex: |
      Id accountId = account();
      file(accountId);
      System.debug([SELECT COUNT() FROM ContentDocumentLink WHERE LinkedEntityId IN (SELECT Id FROM Account) AND ShareType = 'V']);
      System.debug([SELECT (SELECT Id FROM ContentDocumentLinks) FROM Account].ContentDocumentLinks.size());
      Database.query('SELECT Id FROM ContentDocumentLink WHERE LinkedEntityId = :accountId OR ShareType = \'V\'');
    output: |
      1
      1
      ! System.QueryException: Implementation restriction: ContentDocumentLink requires a filter by a single Id on ContentDocumentId or LinkedEntityId using the equals operator or multiple Id's using the IN operator.
  note-file-changing-adds:
    assumed: a note is a file, and changing it adds a version
    needs_empty: [ContentDocument, ContentVersion]
    apex: |
      ContentNote note = new ContentNote(Title = 'Call', Content = Blob.valueOf('<b>Tom &amp; Ann</b>'));
      insert note;
      insert new ContentDocumentLink(ContentDocumentId = note.Id, LinkedEntityId = account());
      System.debug([SELECT TextPreview FROM ContentNote].TextPreview + ' ' + [SELECT FileType FROM ContentDocument WHERE Id = :note.Id].FileType);
      update new ContentNote(Id = note.Id, Content = Blob.valueOf('Later'));
      System.debug([SELECT TextPreview FROM ContentNote].TextPreview + ' ' + [SELECT COUNT() FROM ContentVersion]);
      delete note;
      System.debug('' + [SELECT COUNT() FROM ContentNote] + [SELECT COUNT() FROM ContentDocument]);
    output: |
      Tom & Ann SNOTE
      Later 2
      00
  distribution-gets-public-address:
    documented: a distribution gets a public address
    source: Object Reference, "ContentDistribution"
    only_in_sfsim: it uses ContentDistribution, which parity does not send
    apex: |
      ContentVersion version = file(null);
      insert new ContentDistribution(Name = 'Public', ContentVersionId = version.Id);
      ContentDistribution made = [SELECT DistributionPublicUrl, ContentDocumentId FROM ContentDistribution];
      System.debug(made.DistributionPublicUrl + ' ' + (made.ContentDocumentId == version.ContentDocumentId));
    output: https://.../sfc/p/.../a/... true
  document-holds-body-url:
    documented: a Document holds a body or a URL
    source: Object Reference, "Document"
    needs_empty: [Document]
    apex: |
      Document both = new Document(Name = 'Logo 1', FolderId = UserInfo.getUserId(), Body = Blob.valueOf('ab'), Url = 'https://example.com');
      System.debug(Database.insert(both, false).isSuccess());
      both.Url = null;
      insert both;
      Document saved = [SELECT BodyLength, DeveloperName FROM Document];
      System.debug(saved.BodyLength + ' ' + saved.DeveloperName);
    output: |
      false
      2 Logo_1
  post-needs-body-counts:
    assumed: a post needs a body, counts its comments, shows in its record's feed and skips the Recycle Bin
    only_in_sfsim: it takes more than one transaction
    apex: |
      Id accountId = account();
      System.debug(Database.insert(new FeedItem(ParentId = accountId), false).getErrors()[0].getMessage());
      FeedItem post = new FeedItem(ParentId = accountId, Body = 'Hello');
      insert new List<FeedItem>{post, new FeedItem(ParentId = UserInfo.getUserId(), Body = 'Mine')};
      insert new FeedComment(FeedItemId = post.Id, CommentBody = 'Hi');
      AccountFeed shown = [SELECT Body, CommentCount, Parent.Name FROM AccountFeed];
      System.debug(shown.Body + ' ' + shown.CommentCount + ' ' + shown.Parent.Name + ' ' + ([SELECT ParentId FROM FeedComment].ParentId == accountId));
      delete post;
      System.debug([SELECT COUNT() FROM AccountFeed] + ' ' + Database.undelete(post, false).isSuccess());
      -- next
      Database.query('SELECT MAX(CreatedDate) FROM FeedItem');
    output: |
      Required fields are missing: [Body]
      Hello 1 Acme true
      0 false
      ! System.QueryException: Implementation restriction: FeedItem ...
  file-attached-post-linked:
    assumed: a file that is attached to a post is linked to the post's record
    only_in_sfsim: it uses FeedAttachment, which parity does not send
    apex: |
      Id accountId = account();
      FeedItem post = new FeedItem(ParentId = accountId, Body = 'See this');
      insert post;
      insert new FeedAttachment(FeedEntityId = post.Id, RecordId = file(null).Id, Type = 'Content');
      System.debug([SELECT COUNT() FROM ContentDocumentLink WHERE LinkedEntityId = :accountId]);
    output: 1
  record-feed-gives-comments:
    assumed: a record's feed gives the comments of its posts, and deletes its posts
    only_in_sfsim: it uses AccountFeed, which parity does not send
    apex: |
      FeedItem post = new FeedItem(ParentId = account(), Body = 'Hello');
      insert post;
      insert new FeedComment(FeedItemId = post.Id, CommentBody = 'Hi');
      AccountFeed shown = [SELECT (SELECT CommentBody FROM FeedComments) FROM AccountFeed];
      System.debug(shown.FeedComments[0].CommentBody);
      delete shown;
      System.debug('' + [SELECT COUNT() FROM FeedItem] + [SELECT COUNT() FROM FeedComment]);
    output: |
      Hi
      00
