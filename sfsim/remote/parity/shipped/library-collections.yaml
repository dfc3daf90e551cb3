probes:
  list:
    documented: a list is copied, and takes all of another
    source: Apex Reference Guide, "List Class"
    apex: |
      List<Integer> first = new List<Integer>{1, 2}, copy = new List<Integer>(first);
      copy.addAll(first);
      System.debug(new List<Object>{first, copy});
    output: ((1, 2), (1, 2, 1, 2))
  list-deep-clone:
    documented: deepClone keeps Ids and timestamps only if asked
    source: Apex Reference Guide, "List Class"
    apex: |
      Account made = new Account(Name = 'a');
      insert made;
      List<Account> rows = [SELECT CreatedDate FROM Account WHERE Id = :made.Id];
      System.debug(new List<Object>{rows.deepClone(true)[0].Id == made.Id, rows.deepClone(false)[0].Id});
      System.debug(new List<Object>{rows.deepClone(false, true)[0].CreatedDate == rows[0].CreatedDate, rows.deepClone(true, false, false)[0].CreatedDate});
    output: |
      (true, null)
      (true, null)
  set:
    documented: a set is copied, and meets lists and other sets
    source: Apex Reference Guide, "Set Class"
    apex: |
      Set<Integer> first = new Set<Integer>{1, 2}, copy = new Set<Integer>(first);
      System.debug(new List<Object>{copy.addAll(new List<Integer>{2, 3}), copy.addAll(first), copy.containsAll(first), first.containsAll(new List<Integer>{1, 3})});
      System.debug(new List<Object>{copy.removeAll(new List<Integer>{1}), copy.retainAll(first), copy, first});
    output: |
      (true, false, true, false)
      (true, true, {2}, {1, 2})
  map:
    documented: a map is copied, emptied and cloned deeply, and knows its object
    source: Apex Reference Guide, "Map Class"
    apex: |
      Map<String, Account> first = new Map<String, Account>{'a' => new Account(Name = 'A'), 'b' => new Account(Name = 'B')};
      Map<String, Account> copy = new Map<String, Account>(first), deep = first.deepClone();
      first.get('a').Name = 'changed';
      System.debug(new List<Object>{copy.remove('a').Name, copy.remove('a'), deep.get('a').Name, first.getSObjectType(), first.size(), copy.isEmpty()});
      copy.clear();
      System.debug(copy.isEmpty());
    output: |
      (changed, null, A, Account, 2, false)
      true
  equals-and-hash:
    documented: System.equals is ==, and equal values have one hash code
    source: Apex Reference Guide, "System Class"
    apex: System.debug(new List<Object>{System.equals(new List<Integer>{1}, new List<Integer>{1}), System.equals(1, 2), System.hashCode('job') == System.hashCode('jo' + 'b')});
    output: (true, false, true)
  clone-of-an-object:
    assumed: clone copies an object's fields
    apex: |
      class Counter { public Integer n = 1; }
      Counter one = new Counter(), two = one.clone();
      two.n++;
      System.debug(new List<Object>{one.n, two.n});
    output: (1, 2)
  exception-cause:
    documented: an exception takes a message and a cause
    source: Apex Reference Guide, "Exception Class and Built-In Exceptions"
    apex: |
      Exception outside = new QueryException('first'), inside = new DmlException('inside');
      outside.setMessage('second');
      outside.initCause(inside);
      System.debug(new List<Object>{outside.getMessage(), outside.getCause().getMessage()});
    output: (second, inside)
  dml-exception:
    documented: a DmlException gives the Id and code of the record that failed
    source: Apex Reference Guide, "Exception Class and Built-In Exceptions"
    apex: |
      Account made = new Account(Name = 'a');
      insert made;
      made.Name = null;
      try { update made; } catch (DmlException e) { System.debug(e.getDmlId(0) == made.Id); System.debug(e.getDmlStatusCode(0)); }
    output: |
      true
      REQUIRED_FIELD_MISSING
  type:
    documented: a type is found by namespace and name
    source: Apex Reference Guide, "Type Class"
    only_in_sfsim: it uses Type, which parity does not send
    apex: System.debug(new List<Object>{Type.forName('System', 'String').getName(), Type.forName('', 'Account').getName(), Type.forName('', 'Absent')});
    output: (String, Account, null)
  assertions-that-hold:
    documented: an assertion that holds does nothing
    source: Apex Reference Guide, "Assert Class" and "System Class"
    apex: |
      Id one = '001000000000001';
      String same = '001000000000001AAA', other = '001000000000002AAA';
      Object number1 = 1, number2 = 2;
      System.assert(true);
      Assert.isTrue(true); Assert.isTrue(true, 'm'); Assert.isFalse(false); Assert.isFalse(false, 'm');
      Assert.isNull(null, 'm'); Assert.isNotNull(1); Assert.isNotNull(1, 'm');
      Assert.areEqual('a', 'a'); Assert.areEqual('a', 'a', 'm'); Assert.areNotEqual('a', 'A'); Assert.areNotEqual('a', 'A', 'm');
      Assert.areEqual(one, same); Assert.areEqual(one, same, 'm'); Assert.areEqual(same, one); Assert.areEqual(same, one, 'm');
      Assert.areNotEqual(one, other); Assert.areNotEqual(one, other, 'm'); Assert.areNotEqual(other, one, 'm');
      Assert.areNotEqual(number1, number2); Assert.areNotEqual(number1, number2, 'm');
      System.assertEquals('a', 'a', 'm'); System.assertEquals(number1, number1, 'm');
      System.assertEquals(one, same, 'm'); System.assertEquals(same, one); System.assertEquals(same, one, 'm');
      System.assertNotEquals('a', 'b'); System.assertNotEquals('a', 'b', 'm'); System.assertNotEquals(number1, number2, 'm');
      System.assertNotEquals(one, other); System.assertNotEquals(one, other, 'm');
      System.assertNotEquals(other, one); System.assertNotEquals(other, one, 'm');
      System.debug(LoggingLevel.INFO, 'all held');
    output: all held
  assertions-of-type:
    documented: an assertion on a value's type holds
    source: Apex Reference Guide, "Assert Class"
    apex: |
      Assert.isInstanceOfType('a', String.class, 'm'); Assert.isNotInstanceOfType('a', Date.class); Assert.isNotInstanceOfType('a', Date.class, 'm');
      System.debug('all held');
    output: all held
  assertions-that-fail:
    documented: an assertion that does not hold ends the transaction, with its message
    source: Apex Reference Guide, "Assert Class" and "System Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Assert.fail('m');
      -- next
      Assert.isTrue(false, 'm');
      -- next
      Assert.isFalse(true, 'm');
      -- next
      Assert.isNull(1, 'm');
      -- next
      Assert.isNotNull(null, 'm');
      -- next
      Assert.areEqual('a', 'A', 'm');
      -- next
      Assert.areNotEqual('a', 'a', 'm');
      -- next
      Assert.isInstanceOfType('a', Date.class, 'm');
      -- next
      Assert.isNotInstanceOfType('a', String.class, 'm');
      -- next
      System.assertEquals('a', 'A', 'm');
      -- next
      System.assertNotEquals(1, 1, 'm');
    output: |
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
      ! System.AssertException: Assertion Failed: m...
