probes:
  lengths-indexes-count-utf:
    documented: lengths and indexes count UTF-16 units
    source: Apex Reference Guide, "String Class"
    apex: |
      String s = 'a\uD835\uDD0Ab';
      System.debug(new List<Object>{s.length(), s.indexOf('b'), s.charAt(1), s.codePointAt(1), s.codePointBefore(3)});
      System.debug(new List<Object>{s.codePointCount(0, 4), s.offsetByCodePoints(0, 2), s.right(1), s.substring(1, 3)});
      String rebuilt = '';
      for (Integer i = 0; i < s.length(); i++) { rebuilt += s.substring(i, i + 1); }
      System.debug(rebuilt.equals(s) && String.fromCharArray(s.getChars()).equals(s));
    output: |
      (4, 3, 55349, 120074, 120074)
      (3, 3, b, 𝔊)
      true
  substring-names-position-out:
    assumed: substring names the position that is out of bounds
    apex: |
      try { 'abc'.substring(4); } catch (StringException e) { System.debug(e.getMessage()); }
      try { 'abc'.substring(-1, 2); } catch (StringException e) { System.debug(e.getMessage()); }
      'abc'.substring(1, 5);
    output: |
      Starting position out of bounds: 4
      Starting position out of bounds: -1
      ! System.StringException: Ending position out of bounds: 5
  left-right-mid-never:
    documented: left, right and mid never throw
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug('[' + 'abc'.left(9) + '|' + 'abc'.right(9) + '|' + 'abc'.mid(-1, 2) + '|' + 'abc'.mid(1, -1) + ']');
      System.debug('[' + 'abc'.left(-1) + 'abc'.right(-1) + 'abc'.right(0) + ']');
    output: |
      [abc|abc|ab|]
      []
  parts-around-separator:
    documented: parts around a separator
    source: Apex Reference Guide, "String Class"
    apex: |
      String s = 'a.b.c';
      System.debug(new List<String>{s.substringBefore('.'), s.substringBeforeLast('.'), s.substringAfter('.'), s.substringAfterLast('.')});
      System.debug(new List<String>{s.substringBefore('x'), s.substringAfter('x'), s.substringBetween('.'), s.substringBetween('.', 'x')});
      System.debug(s.removeStartIgnoreCase('A.').removeEnd('C').remove('.'));
    output: |
      (a, a.b, b.c, c)
      (a.b.c, , b, null)
      bc
  searching-minds-case-unless:
    documented: searching minds case unless it says otherwise
    source: Apex Reference Guide, "String Class"
    apex: |
      String s = 'Banana';
      System.debug(new List<Object>{s.contains('b'), s.containsIgnoreCase('b'), s.equals('banana'), s.equalsIgnoreCase('banana')});
      System.debug(new List<Object>{s.indexOf('an', 2), s.lastIndexOf('an', 2), s.lastIndexOf('a', -1), s.countMatches('an')});
      System.debug(new List<Object>{s.indexOfAny('xn'), s.indexOfAnyBut('Ba'), s.indexOfDifference('Band'), s.difference('Band')});
      System.debug(new List<Object>{'a'.compareTo('c'), 'abc'.compareTo('a'), 'kitten'.getLevenshteinDistance('sitting')});
    output: |
      (false, true, false, true)
      (3, 1, -1, 2)
      (2, 2, 3, d)
      (-2, 2, 3)
  string-equals-id-spells:
    documented: a String equals the Id that it spells, and no other String
    source: Apex Reference Guide, "String Class"
    apex: |
      Id account = '001000000000001';
      System.debug('001000000000001'.equals(account) + ' ' + '001000000000001'.equals('001000000000001AAA'));
      System.debug(account.to15() + ' ' + Id.valueOf('001d000000irfmaiah', true));
    output: |
      true false
      001000000000001 001D000000IRFmaIAH
  blank-empty-kinds-characters:
    documented: blank, empty and the kinds of characters
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(new List<Boolean>{String.isBlank(null), String.isBlank(' \t'), String.isBlank('\u00A0'), String.isEmpty(' ')});
      System.debug(new List<Boolean>{'12'.isNumeric(), '1.2'.isNumeric(), 'é b'.isAlphaSpace(), 'a1'.isAllLowerCase()});
      System.debug('ASFRules2go'.splitByCharacterTypeCamelCase());
    output: |
      (true, true, false, false)
      (true, false, true, false)
      (ASF, Rules, 2, go)
  padding-case-abbreviation:
    documented: padding, case and abbreviation
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug('7'.leftPad(4, 'ab') + '|' + '7'.rightPad(3) + '|' + 'ab'.center(5, '-') + '|' + 'ab'.repeat(',', 3));
      System.debug('hELLO'.capitalize() + 'Hello'.swapCase() + ' a \n b '.normalizeSpace() + 'TITLE'.toLowerCase('tr'));
      System.debug('Hello Maximillian'.abbreviate(8) + ' ' + 'Hello Maximillian'.abbreviate(9, 6));
    output: |
      aba7|7  |-ab--|ab,ab,ab
      HELLOhELLOa btıtle
      Hello... ...Max...
  format-follows-messageformat:
    documented: format follows MessageFormat
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(String.format('{1} {0} \'{0}\' it\'\'s {2} {3}', new List<Object>{1000, 'b', null}));
      String.format('{name}', new List<String>{'a'});
    output: |
      b 1000 {0} it's null {3}
      ! System.StringException: can't parse argument number: name
  valueof-keeps-null-join:
    assumed: valueOf keeps null, and join leaves it empty
    apex: |
      Integer nothing;
      System.debug(String.valueOf(nothing) == null);
      System.debug(String.join(new List<Object>{'a', null, 1.50}, '-') + String.join(new Set<Integer>{2, 1}, ''));
    output: |
      true
      a--1.5021
  escapes-reverse:
    documented: escapes, and their reverse
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug(String.escapeSingleQuotes('O\'Neil\\') + ' ' + 'a,"b"'.escapeCsv() + ' ' + '"a,""b"""'.unescapeCsv());
      System.debug('é\t"/\''.escapeJava() + ' ' + '"/\''.escapeEcmaScript() + ' ' + '\\u00e9\\101'.unescapeJava());
      System.debug('<é€>'.escapeHtml3() + '<é€>'.escapeHtml4() + '<é\'>'.escapeXml());
      System.debug('&eacute;&#65;&#x42;&nosuch;&amp;lt;'.unescapeHtml4() + '<b>bold</b> text'.stripHtmlTags());
    output: |
      O\'Neil\\ "a,""b""" a,"b"
      \u00E9\t\"/' \"\/\' éA
      &lt;&eacute;€&gt;&lt;&eacute;&euro;&gt;&lt;é&apos;&gt;
      éAB&nosuch;&lt;bold text
  string-too-large-heap:
    documented: a String that is too large for the heap is never made
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: |
      'abc'.repeat(2000000000);
    output: '! System.LimitException: Apex heap size too large: ...'
  replacing-never-makes-string:
    documented: replacing never makes a String that is too large for the heap
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: |
      String s = 'a'.repeat(100000);
      s.replaceAll('a', s);
    output: '! System.LimitException: Apex heap size too large: ...'
