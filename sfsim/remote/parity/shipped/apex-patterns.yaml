probes:
  split-drops-trailing-empty:
    documented: split drops trailing empty parts, unless it has a limit
    source: Apex Reference Guide, "String Class"
    apex: |
      System.debug('boo:and:moo'.split('o') + ' ' + 'boo:and:moo'.split('o', -2) + ' ' + 'boo:and:moo'.split(':', 2));
      System.debug('abc'.split('') + ' ' + ''.split(',').size() + ' ' + 'a.b'.split('.').size() + ' ' + 'abcde'.split('(?<=\\G..)'));
    output: |
      (b, , :and:m) (b, , :and:m, , ) (boo, and:moo)
      (a, b, c) 1 0 (ab, cd, e)
  matcher-walks-matches-groups:
    documented: a Matcher walks the matches and their groups
    source: Apex Reference Guide, "Matcher Class"
    apex: |
      Matcher m = Pattern.compile('(\\d+)(x)?').matcher('\uD835\uDD0A12 3x');
      while (m.find()) { System.debug(m.group(1) + ' ' + m.group(2) + ' ' + m.start() + ' ' + m.end() + ' ' + m.start(2)); }
      System.debug(m.region(2, 4).matches() + ' ' + m.start() + ' ' + m.reset().lookingAt() + ' ' + m.find(3) + ' ' + m.group());
      m.reset().group();
    output: |
      12 null 2 4 -1
      3 x 5 7 6
      true 2 false true 2
      ! System.StringException: No match found
  replacements-use-java-references:
    documented: replacements use Java's references
    source: Apex Reference Guide, "Matcher Class"
    apex: |
      System.debug('ab'.replaceAll('(a)(?<second>b)', '${second}$10\\$') + ' ' + 'aaa'.replaceFirst('a', Matcher.quoteReplacement('$1')));
      System.debug('ab'.replaceAll('|a', '-'));
      'a'.replaceAll('a', '$1');
    output: |
      ba0$ $1aa
      -a-b-
      ! System.StringException: No group 1
  where-java-syntax-differs:
    documented: where Java's syntax differs from Python's
    source: Apex Developer Guide, "Using Patterns and Matchers"
    apex: |
      System.debug(new List<Boolean>{Pattern.matches('\\w', 'é'), Pattern.matches('\\p{L}', 'é'), Pattern.matches('\\p{Alpha}', 'é')});
      System.debug(new List<Boolean>{Pattern.matches('(?i)é', 'É'), Pattern.matches('(?iu)é', 'É'), Pattern.matches('.', '\r')});
      System.debug(new List<Boolean>{Pattern.matches('[a-z&&[^b]]', 'b'), Pattern.matches('[\\w-.]+', 'a-.'), Pattern.matches(Pattern.quote('a\\E+'), 'a\\E+')});
      System.debug('a\r\nb\r\n'.replaceAll('(?m)$', ';').escapeJava());
      Pattern.compile('a{e<=1}');
    output: |
      (false, true, false)
      (false, true, false)
      (false, true, true)
      a;\r\nb;\r\n;
      ! System.StringException: Invalid regex: Illegal repetition...
      a{e<=1}
  pattern-backtracks-without-end:
    documented: a pattern that backtracks without end reads its text too often, and no code catches that
    source: Apex Developer Guide, "Using Patterns and Matchers"
    apex: try { Pattern.matches('(a|aa)+\\1b', 'a'.repeat(200) + 'cb'); } catch (Exception e) { System.debug('caught'); }
    output: '! System.LimitException: Regex too complicated'
  what-read-again-counts:
    documented: what is read again counts again, so a text of a few thousand characters can be too much
    source: Apex Developer Guide, "Using Patterns and Matchers"
    apex: |
      System.debug(' '.repeat(900).replaceAll('\\s*x', '').length());
      ' '.repeat(1100).replaceAll('\\s*x', '');
    output: |
      900
      ! System.LimitException: Regex too complicated
  word-boundary-reads-twice:
    assumed: a word boundary reads twice, so half a million digits are too much
    apex: |
      Pattern masked = Pattern.compile('\\b\\d{3}-\\d{2}-\\d{4}');
      System.debug(masked.matcher('1'.repeat(499000)).find());
      masked.matcher('1'.repeat(501000)).find();
    output: |
      false
      ! System.LimitException: Regex too complicated
  matcher-reads-add-up:
    assumed: a Matcher's reads add up until it is given its text again
    apex: |
      String text = 'a'.repeat(600000);
      Matcher m = Pattern.compile('b').matcher(text);
      System.debug(m.find() + ' ' + m.reset(text).find());
      m.reset().find();
    output: |
      false false
      ! System.LimitException: Regex too complicated
  java-since-version-9:
    assumed: as in Java since version 9, a repeat does not try twice from one place
    apex: System.debug(Pattern.matches('([a-z]+\\.?)*@', 'a'.repeat(60)));
    output: false
  thousands-rounds-group-overflow:
    assumed: thousands of rounds of a group may overflow the stack, which those of a class do not
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      System.debug(Pattern.matches('[ab]*(ab)*', 'ab'.repeat(5000)) + ' ' + Pattern.matches('(ab)*', 'ab'.repeat(5000)));
      -- next
      Pattern.matches('(a|b)*', 'ab'.repeat(5000));
    output: |
      true true
      ! unsupported: a regular expression that repeats a group more than 2,000 times
  greedy-reluctant-possessive-atomic:
    documented: greedy, reluctant, possessive and atomic repeats, references and looking around
    source: Apex Developer Guide, "Using Patterns and Matchers"
    apex: |
      System.debug('<a><b>'.replaceAll('<.+>', '1') + '<a><b>'.replaceAll('<.+?>', '2') + 'aab'.replaceAll('a++a|(?>a*)ab', '3'));
      System.debug('Aa bb cd'.replaceAll('(?i)(?<one>\\w)\\k<one>', '$1') + ' ' + '1234567'.replaceAll('(?<=\\d)(?=(\\d{3})+$)', ','));
      System.debug('a\r\n\r\nb\r\nc'.split('\\R{2}').size() + ' ' + 'ab cb'.replaceAll('(?<!a)b|x{2,3}', '-'));
      Pattern.compile('(?<=(a|bc)*)d');
    output: |
      122aab
      A b cd 1,234,567
      2 ab c-
      ! System.StringException: Invalid regex: Look-behind group does not have an obvious maximum length...
      (?<=(a|bc)*)d
  split-more-than-million:
    reported: a split of more than a million characters is too complicated
    source: github.com/jongpie/NebulaLogger, LogEntryEventBuilder.cls
    apex: ('x'.repeat(999) + '\n').repeat(1001).split('\n');
    output: '! System.LimitException: Regex too complicated'
