probes:
  string-searching:
    documented: text is searched from either end, with or without its case
    source: Apex Reference Guide, "String Class"
    apex: |
      String s = 'Night Batch at night';
      System.debug(new List<Object>{s.startsWithIgnoreCase('NIGHT'), s.endsWithIgnoreCase('NIGHT'), s.endsWith('Night'), s.endsWith('night')});
      System.debug(new List<Object>{s.indexOfIgnoreCase('BATCH'), s.indexOfIgnoreCase('NIGHT', 1), s.indexOfIgnoreCase('day')});
      System.debug(new List<Object>{s.lastIndexOf('at'), s.lastIndexOf('AT'), s.lastIndexOfIgnoreCase('NIGHT'), s.lastIndexOfIgnoreCase('NIGHT', 14)});
      System.debug(new List<Object>{s.indexOfChar(116), s.indexOfChar(116, 5), s.lastIndexOfChar(116), s.lastIndexOfChar(116, 12), s.indexOfChar(122)});
    output: |
      (true, true, false, true)
      (6, 15, -1)
      (12, -1, 15, 0)
      (4, 8, 19, 8, -1)
  string-sets-of-characters:
    documented: containsAny, containsNone and containsOnly take their argument as a set of characters
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(new List<Object>{'job'.containsAny('xb'), 'job'.containsAny('xy'), 'job'.containsNone('xy'), 'job'.containsNone('xb')});
      System.debug(new List<Object>{'job'.containsOnly('bojx'), 'job'.containsOnly('bo')});
    output: |
      (true, false, true, false)
      (true, false)
  string-comparing:
    documented: common prefixes, edit distances and equality
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(String.getCommonPrefix(new List<String>{'schedule', 'scheme', 'school'}));
      System.debug(new List<Object>{'batch'.getLevenshteinDistance('patches', 3), 'batch'.getLevenshteinDistance('patches', 2)});
      System.debug(new List<Object>{'job'.equals((Object) 'job'), 'job'.equals((Object) 'Job'), '1'.equals((Object) 1)});
    output: |
      sch
      (3, -1)
      (true, false, false)
  string-kinds:
    documented: the tests for kinds of characters
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(new List<Object>{String.isNotBlank(' '), String.isNotBlank('a'), String.isNotEmpty(' '), String.isNotEmpty(''), String.isNotEmpty(null)});
      System.debug(new List<Object>{' \t'.isWhitespace(), ''.isWhitespace(), 'a '.isWhitespace(), 'a b'.containsWhitespace(), 'ab'.containsWhitespace()});
      System.debug(new List<Object>{'a ~'.isAsciiPrintable(), 'é'.isAsciiPrintable(), 'AB'.isAllUpperCase(), 'Ab'.isAllUpperCase()});
      System.debug(new List<Object>{'aé'.isAlpha(), 'a1'.isAlpha(), 'a1'.isAlphanumeric(), 'a 1'.isAlphanumeric()});
      System.debug(new List<Object>{'a 1'.isAlphanumericSpace(), 'a-1'.isAlphanumericSpace(), '1 2'.isNumericSpace(), '1.2'.isNumericSpace()});
      System.debug('RunJob42!'.splitByCharacterType());
    output: |
      (false, true, true, false, false)
      (true, true, false, true, false)
      (true, false, true, false)
      (true, false, true, false)
      (true, false, true, false)
      (R, un, J, ob, 42, !)
  string-editing:
    documented: trimming, removing, reversing, padding and changing case
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug('[' + ' \ta b\n'.trim() + ']' + ' a\tb c\n'.deleteWhitespace());
      System.debug(new List<Object>{'sf_job'.removeStart('sf_'), 'sf_job'.removeStart('SF_'), 'job__C'.removeEndIgnoreCase('__c')});
      System.debug(new List<Object>{'Run Job'.uncapitalize(), 'stop'.reverse(), 'ile'.toUpperCase('tr'), 'ile'.toUpperCase('en')});
      System.debug('[' + 'ab'.leftPad(4) + '][' + 'ab'.rightPad(5, '-=') + '][' + 'ab'.center(6) + '][' + 'abc'.center(2) + ']');
    output: |
      [a b]abc
      (job, sf_job, job)
      (run Job, pots, İLE, ILE)
      [  ab][ab-=-][  ab  ][abc]
  string-overlay:
    assumed: overlay replaces a part, as in Apache Commons Lang
    apex: System.debug('abcdef'.overlay('XY', 1, 4));
    output: aXYef
  string-escapes:
    documented: Unicode, EcmaScript, HTML 3 and XML escapes
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug('né'.escapeUnicode() + ' ' + 'n\\u00e9'.unescapeUnicode());
      System.debug('it\\\'s \\"on\\"'.unescapeEcmaScript());
      System.debug('&lt;b&gt; &eacute; &amp;'.unescapeHtml3() + ' ' + '&apos;&quot;&lt;'.unescapeXml());
    output: |
      n\u00E9 né
      it's "on"
      <b> é & '"<
  pattern:
    documented: a Pattern gives its text, and splits as String does
    source: Apex Reference Guide, "Pattern Class"
    apex: |
      Pattern comma = Pattern.compile(', *');
      System.debug(new List<Object>{comma.pattern(), comma.split('a, b,c,'), comma.split('a, b,c', 2)});
    output: (, *, (a, b, c), (a, b,c))
  matcher:
    documented: a Matcher's groups, region, bounds, pattern and replacements
    source: Apex Reference Guide, "Matcher Class"
    apex: |
      Matcher m = Pattern.compile('(\\d)(\\d)').matcher('a12 b34');
      System.debug(new List<Object>{m.pattern().pattern(), m.groupCount(), m.regionStart(), m.regionEnd(), m.hasAnchoringBounds(), m.hasTransparentBounds()});
      System.debug(new List<Object>{m.replaceAll('$2$1'), m.replaceFirst('#')});
      m.reset().find();
      System.debug(m.end(1));
      m.usePattern(Pattern.compile('[a-z]')).find();
      System.debug(m.group());
    output: |
      ((\d)(\d), 2, 0, 7, true, false)
      (a21 b43, a# b34)
      2
      b
  id:
    documented: an Id is made from text, and equals its other form
    source: Apex Reference Guide, "Id Class"
    apex: |
      Id made = Id.valueOf('001000000000001');
      System.debug(new List<Object>{made, made.equals((Object) '001000000000001AAA'), made.equals((Object) '001000000000002AAA')});
    output: (001000000000001AAA, true, false)
  url:
    documented: a URL is made from parts, and gives them back
    source: Apex Reference Guide, "URL Class"
    apex: |
      Url full = new Url('https', 'example.com', 8443, '/a/b?c=d');
      System.debug(new List<Object>{full.getAuthority(), full.getPath(), full.getQuery(), full.getDefaultPort()});
      Url plain = new Url('http', 'example.com', '/a');
      System.debug(new List<Object>{plain.getDefaultPort(), plain.sameFile(new Url('http://example.com/a#top')), plain.sameFile(full)});
    output: |
      (example.com:8443, /a/b, c=d, 443)
      (80, true, false)
  org-addresses:
    documented: the org's addresses are secure, and each kind of page has a host of its own
    source: Apex Reference Guide, "URL Class" and "DomainCreator Class"
    apex: |
      System.debug(new List<Object>{Url.getSalesforceBaseUrl().getProtocol(), Url.getCurrentRequestUrl().getProtocol()});
      Set<String> hosts = new Set<String>{DomainCreator.getOrgMyDomainHostname(), DomainCreator.getLightningHostname(), DomainCreator.getContentHostname(), DomainCreator.getSetupHostname()};
      System.debug(new List<Object>{hosts.size(), DomainCreator.getVisualforceHostname('pkg').contains('pkg.')});
    output: |
      (https, https)
      (4, true)
  uuid-hash:
    documented: equal UUIDs have one hash code
    source: Apex Reference Guide, "UUID Class"
    apex: |
      UUID one = UUID.randomUUID();
      System.debug(one.hashCode() == UUID.fromString(one.toString()).hashCode());
    output: true
  aes:
    documented: a generated key has its size, and decrypt undoes encrypt
    source: Apex Reference Guide, "Crypto Class"
    apex: |
      Blob key = Crypto.generateAesKey(256), vector = Blob.valueOf('0123456789abcdef');
      System.debug(new List<Object>{key.size(), Crypto.decrypt('AES256', key, vector, Crypto.encrypt('AES256', key, vector, Blob.valueOf('secret'))).toString()});
    output: (32, secret)
  mac-and-random:
    documented: a MAC verifies only with its key, and random numbers vary
    source: Apex Reference Guide, "Crypto Class"
    apex: |
      Blob text = Blob.valueOf('text'), mac = Crypto.generateMac('hmacSHA256', text, Blob.valueOf('key'));
      System.debug(new List<Object>{Crypto.verifyHMac('hmacSHA256', text, Blob.valueOf('key'), mac), Crypto.verifyHMac('hmacSHA256', text, Blob.valueOf('other'), mac)});
      System.debug(new List<Object>{Crypto.getRandomInteger() == Crypto.getRandomInteger(), Crypto.getRandomLong() == Crypto.getRandomLong()});
    output: |
      (true, false)
      (false, false)
  signature:
    documented: an RSA signature verifies only for its text
    source: Apex Reference Guide, "Crypto Class"
    apex: |
      // The key pair was made for this probe, and protects nothing.
      Blob signer = EncodingUtil.base64Decode('MIICdgIBADANBgkqhkiG9w0BAQEFAASCAmAwggJcAgEAAoGBAOHGwYXio1knZydCojJOLtJschsp7+vHKE+bJfnqgaiXiAgP3Njo/ArsIqfev2'
          + 'L+VN/YJQl4w446wKXD+7LGxBqyt267ZR1H0ooDsa7jW3gMJbE8WgLe6pjcnSfbkalWqWMWjYchCG6ECW7q13fxRlKbQP8+PS0PMKuXx0GpRaTn'
          + 'AgMBAAECgYEAl6ggmkRwoRRcr/yMYuotfV8nDqQO6vuuUjrPOZ6SVaLj1zaAjJuDofqYFNcFDAP3Ex1nU4NxKHrCqRaKXb4yPtHJeVsCXEF9Pp'
          + 'eaYOSkJl17TsfcJuRcc2jqEGveJazd2pShefd1r25kET9UH4DzUjXZ0VRQNCxUnOZacRjZyWECQQDy6nxFKu3OFxt3gvD/2DBlF5Y1gzUUnJez'
          + 'utB9fXn6l4kKK3Yxyb9eq4IfdzqmnOZ85zk3rJ0ZL55VU4wUJ0z5AkEA7e/v0aInuv57QT3G9GH20ogwniucBSi63kztb9XcC0xeRfQ2T0fDL1'
          + 'lMUdQoAGJjSL5t15GAaGXJ1+KWJjRY3wJAVcqu/Ra+Si0rDDh4uUM3RFziNiAS3Sa5BUcTX16zd+eRBMB4y/i+18am/En1suZzGOXo9VrHWR/S'
          + 'QbxyGqQOsQJAQJd1FASgInw4+4IIw4jgl1CPWjDefuwKppRdlJGK1apaoUTlhWomy3DDbidY4JnU+AdyDCYcpLqVK70AI8jsIwJALxdS3D2RxA'
          + '8dhBpO0xaCctWsBAlZjphK4bICuZwTxniaDHTNIqJCku6G/wOTwQaa4Xrmz477w7aR/i22J1X5+Q==');
      Blob checker = EncodingUtil.base64Decode('MIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQDhxsGF4qNZJ2cnQqIyTi7SbHIbKe/rxyhPmyX56oGol4gID9zY6PwK7CKn3r9i/lTf2CUJeM'
          + 'OOOsClw/uyxsQasrduu2UdR9KKA7Gu41t4DCWxPFoC3uqY3J0n25GpVqljFo2HIQhuhAlu6td38UZSm0D/Pj0tDzCrl8dBqUWk5wIDAQAB');
      Blob signature = Crypto.sign('RSA-SHA256', Blob.valueOf('text'), signer);
      System.debug(new List<Object>{signature.size(), Crypto.verify('RSA-SHA256', Blob.valueOf('text'), signature, checker), Crypto.verify('RSA-SHA256', Blob.valueOf('other'), signature, checker)});
    output: (128, true, false)
