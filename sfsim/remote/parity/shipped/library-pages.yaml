probes:
  cookie:
    documented: a cookie keeps what it was made with
    source: Apex Reference Guide, "Cookie Class"
    apex: |
      Cookie it = new Cookie('job', 'nightly', '/jobs', 60, true, 'Strict', true);
      System.debug(new List<Object>{it.getName().endsWith('job'), it.getValue(), it.getPath(), it.getMaxAge(), it.isSecure(), it.getSameSite(), it.isHttpOnly(), it.getDomain()});
      System.debug(new List<Object>{new Cookie('a', 'b', '/', -1, false).getMaxAge(), new Cookie('a', 'b', '/', 0, false, 'Lax').getSameSite()});
    output: |
      (true, nightly, /jobs, 60, true, Strict, true, null)
      (-1, Lax)
  cookie-as-properties:
    assumed: the getters in cookie can be read as properties
    apex: |
      Cookie it = new Cookie('job', 'nightly', '/jobs', 60, true, 'Strict', true);
      System.debug(new List<Object>{it.name.endsWith('job'), it.value, it.path, it.maxAge, it.secure, it.sameSite, it.httpOnly, it.domain});
      System.debug(new List<Object>{new Cookie('a', 'b', '/', -1, false).getMaxAge(), new Cookie('a', 'b', '/', 0, false, 'Lax').getSameSite()});
    output: |
      (true, nightly, /jobs, 60, true, Strict, true, null)
      (-1, Lax)
  page-reference:
    documented: a page reference keeps its anchor, redirect, headers and cookies
    source: Apex Reference Guide, "PageReference Class" and "PageReference Methods"
    apex: |
      PageReference it = new PageReference('/jobs?size=200');
      System.debug(it.getRedirect());
      it.setAnchor('top'); it.setRedirect(true); it.setRedirectCode(301); it.getHeaders().put('Age', '3');
      it.setCookies(new List<Cookie>{new Cookie('job', 'nightly', '/', 60, false)});
      System.debug(new List<Object>{it.getAnchor(), it.getRedirect(), it.getRedirectCode(), it.getHeaders(), it.getParameters(), it.getCookies().values()[0].getValue()});
      Account a = new Account(Name = 'a');
      insert a;
      System.debug(new PageReference(a).getUrl().contains(String.valueOf(a.Id).left(15)));
    output: |
      false
      (top, true, 301, {Age=3}, {size=200}, nightly)
      true
  page-reference-as-properties:
    assumed: the getters in page-reference can be read as properties
    apex: |
      PageReference it = new PageReference('/jobs?size=200');
      System.debug(it.redirect);
      it.setAnchor('top'); it.setRedirect(true); it.setRedirectCode(301); it.headers.put('Age', '3');
      it.setCookies(new List<Cookie>{new Cookie('job', 'nightly', '/', 60, false)});
      System.debug(new List<Object>{it.anchor, it.redirect, it.redirectCode, it.headers, it.parameters, it.cookies.values()[0].getValue()});
      Account a = new Account(Name = 'a');
      insert a;
      System.debug(new PageReference(a).getUrl().contains(String.valueOf(a.Id).left(15)));
    output: |
      false
      (top, true, 301, {Age=3}, {size=200}, nightly)
      true
  page-as-pdf:
    assumed: sfsim renders no page
    only_in_sfsim: it shows what sfsim lacks
    apex: new PageReference('/apex/invoice').getContentAsPDF();
    output: '! unsupported: ...Visualforce...'
  select-option:
    documented: an option keeps what is set
    source: Apex Reference Guide, "SelectOption Class"
    apex: |
      SelectOption it = new SelectOption('a', 'A', true);
      System.debug(new List<Object>{it.getValue(), it.getLabel(), it.getDisabled()});
      it.setValue('b'); it.setLabel('B'); it.setDisabled(false); it.setEscapeItem(true);
      System.debug(new List<Object>{it.getValue(), it.getLabel(), it.getDisabled(), it.getEscapeItem()});
    output: |
      (a, A, true)
      (b, B, false, true)
  select-option-as-properties:
    assumed: the getters in select-option can be read as properties
    apex: |
      SelectOption it = new SelectOption('a', 'A', true);
      System.debug(new List<Object>{it.value, it.label, it.disabled});
      it.setValue('b'); it.setLabel('B'); it.setDisabled(false); it.setEscapeItem(true);
      System.debug(new List<Object>{it.value, it.label, it.disabled, it.escapeItem});
    output: |
      (a, A, true)
      (b, B, false, true)
  flags-by-either-verb:
    assumed: a flag is read with is or with get
    apex: |
      Cookie made = new Cookie('a', 'b', '/', 0, true, 'Lax', false);
      SelectOption option = new SelectOption('a', 'A', true);
      option.setEscapeItem(false);
      System.debug(new List<Object>{made.getSecure(), made.getHttpOnly(), option.isDisabled(), option.isEscapeItem(), new PageReference('/').isRedirect()});
    output: (true, false, true, false, false)
  message:
    documented: a message keeps what it was made with
    source: Apex Reference Guide, "Message Class"
    apex: |
      ApexPages.Message it = new ApexPages.Message(ApexPages.Severity.WARNING, 'short', 'long');
      System.debug(new List<Object>{it.getSeverity(), it.getSummary(), it.getDetail(), it.getComponentLabel()});
      System.debug(new ApexPages.Message(ApexPages.Severity.INFO, 'a', 'b', 'field').getSummary());
    output: |
      (WARNING, short, long, null)
      a
  message-as-properties:
    assumed: the getters in message can be read as properties
    apex: |
      ApexPages.Message it = new ApexPages.Message(ApexPages.Severity.WARNING, 'short', 'long');
      System.debug(new List<Object>{it.severity, it.summary, it.detail, it.componentLabel});
      System.debug(new ApexPages.Message(ApexPages.Severity.INFO, 'a', 'b', 'field').getSummary());
    output: |
      (WARNING, short, long, null)
      a
  message-without-detail:
    reported: a message that was given no detail gives its summary, although the reference says null
    source: github.com/SalesforceFoundation/NPSP, CON_DeleteContactOverride_TEST.cls
    apex: System.debug(new ApexPages.Message(ApexPages.Severity.INFO, 'short').getDetail());
    output: short
  messages-of-a-page:
    documented: the current page collects messages
    source: Apex Reference Guide, "ApexPages Class" and "Test Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.setCurrentPage(new PageReference('/first'));
      System.debug(new List<Object>{ApexPages.currentPage().getUrl(), ApexPages.hasMessages()});
      Test.setCurrentPageReference(new PageReference('/second'));
      ApexPages.addMessage(new ApexPages.Message(ApexPages.Severity.INFO, 'told'));
      System.debug(new List<Object>{System.currentPageReference().getUrl(), ApexPages.hasMessages(), ApexPages.hasMessages(ApexPages.Severity.ERROR)});
      ApexPages.addMessages(new QueryException('thrown'));
      System.debug(new List<Object>{ApexPages.getMessages()[1].getSummary(), ApexPages.hasMessages(ApexPages.Severity.ERROR)});
      Test.clearApexPageMessages();
      System.debug(ApexPages.hasMessages());
    output: |
      (/first, false)
      (/second, true, false)
      (thrown, true)
      false
  standard-controller:
    documented: a standard controller saves and deletes its record, and gives its pages
    source: Apex Reference Guide, "StandardController Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      ApexPages.StandardController it = new ApexPages.StandardController(new Account(Name = 'a'));
      it.save();
      String key = String.valueOf([SELECT Id FROM Account].Id).left(15);
      System.debug(new List<Object>{it.getRecord().get('Name'), it.getId().startsWith(key), it.view().getUrl().contains(key), it.edit().getUrl().contains('/e'), it.cancel() != null});
      it.delete();
      System.debug([SELECT COUNT() FROM Account]);
    output: |
      (a, true, true, true, true)
      0
  controller-in-a-test:
    assumed: a controller that a test made has its record as a property, and refuses to add fields
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      ApexPages.StandardController it = new ApexPages.StandardController(new Account(Name = 'a'));
      System.debug(it.record.get('Name'));
      try { it.addFields(new List<String>{'Site'}); } catch (SObjectException e) { System.debug('refused'); }
    output: |
      a
      refused
  set-controller:
    documented: a set controller pages through its records, and saves changes to them
    source: Apex Reference Guide, "StandardSetController Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      for (String name : 'a b c d e'.split(' ')) insert new Account(Name = name);
      ApexPages.StandardSetController it = new ApexPages.StandardSetController(Database.getQueryLocator([SELECT Name FROM Account ORDER BY Name]));
      it.setPageSize(2);
      System.debug(new List<Object>{it.getResultSize(), it.getCompleteResult(), it.getPageSize(), it.getPageNumber(), it.getHasNext(), it.getHasPrevious()});
      it.next(); System.debug(it.getRecords()[0].get('Name'));
      it.last(); System.debug(it.getRecords().size() + ' ' + it.getHasNext());
      it.previous(); System.debug(it.getPageNumber());
      it.setPageNumber(3); System.debug(it.getRecords()[0].get('Name'));
      it.first();
      it.setSelected(new List<SObject>{it.getRecords()[1]});
      System.debug(new List<Object>{it.getSelected()[0].get('Name'), it.getRecord().getSObjectType(), it.cancel() != null});
      it.getRecords()[0].put('Name', 'changed');
      it.save();
      System.debug([SELECT COUNT() FROM Account WHERE Name = 'changed']);
    output: |
      (5, true, 2, 1, true, false)
      c
      1 false
      2
      e
      (b, Account, true)
      1
  set-controller-fields:
    assumed: a set controller that a test made refuses to add fields
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      ApexPages.StandardSetController it = new ApexPages.StandardSetController(new List<Account>());
      try { it.addFields(new List<String>{'Site'}); } catch (SObjectException e) { System.debug('refused'); }
    output: refused
  outside-a-site:
    documented: outside a site, its addresses are empty and its details null
    source: Apex Reference Guide, "Site Class" and "Network Class"
    only_in_sfsim: it uses Site, which parity does not send
    apex: |
      System.debug(Site.getBaseCustomUrl() + Site.getBaseInsecureUrl() + Site.getBaseRequestUrl() + Site.getBaseSecureUrl() + Site.getErrorDescription() + Site.getErrorMessage() == '');
      System.debug(new List<Object>{Site.getMasterLabel(), Site.getSiteType(), Site.getSiteTypeLabel(), Site.getOriginalUrl(), Site.isPasswordExpired(), Site.isRegistrationEnabled()});
      System.debug(new List<Object>{Network.getNetworkId(), Network.forwardToAuthPage('/a'), Network.forwardToAuthPage('/a', 'page')});
    output: |
      true
      (null, null, null, null, false, false)
      (null, null, null)
  outside-a-site-more:
    assumed: outside a site, it has no name, domain or administrator, and the default template
    only_in_sfsim: it uses Site, which parity does not send
    apex: |
      System.debug(new List<Object>{Site.getName(), Site.getDomain(), Site.getAdminId(), Site.getAnalyticsTrackingCode(), Site.getPrefix(), Site.getCurrentSiteUrl(), Site.getCustomWebAddress()});
      System.debug(new List<Object>{Site.getAdminEmail() == '', Site.getTemplate().getUrl()});
      System.debug(new Site.ExternalUserCreateException('no').getDisplayMessages());
    output: |
      (null, null, null, null, null, null, null)
      (true, /site/SiteTemplate.apexp)
      (no)
  visitors-actions:
    assumed: in a test outside a site, a visitor's actions do nothing
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      User u = new User();
      Site.setExperienceId('x');
      System.debug(new List<Object>{Site.forgotPassword('a@example.com'), Site.forgotPassword('a@example.com', 't'), Site.login('a', 'b', '/'), Site.changePassword('a', 'a'), Site.changePassword('a', 'a', 'b')});
      System.debug(new List<Object>{Site.createPortalUser(u, null), Site.createPortalUser(u, null, 'p'), Site.createPortalUser(u, null, 'p', false), Site.createExternalUser(u, null, 'p'), Site.createExternalUser(u, null, 'p', false)});
      System.debug(new List<Object>{Site.createPersonAccountPortalUser(u, null, 'p'), Site.createPersonAccountPortalUser(u, null, null, 'p'), Network.createExternalUserAsync(u, new Contact(), new Account())});
    output: |
      (false, false, null, null, null)
      (null, null, null, null, null)
      (null, null, null)
