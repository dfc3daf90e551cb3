probes:
  text-no-number:
    assumed: text that is no number
    apex: |
      for (String text : new List<String>{' 1', '1.5', '1_0', '2147483648', ''}) {
          try { Integer.valueOf(text); } catch (TypeException e) { System.debug('[' + e.getMessage() + ']'); }
      }
      try { Double.valueOf('inf'); } catch (TypeException e) { System.debug(e.getMessage()); }
      Decimal.valueOf('NaN');
    output: |
      [Invalid integer:  1]
      [Invalid integer: 1.5]
      [Invalid integer: 1_0]
      [Invalid integer: 2147483648]
      [Invalid integer: ]
      Invalid double: inf
      ! System.TypeException: Invalid decimal: NaN
  conversions:
    documented: conversions
    source: Apex Reference Guide, "Decimal Class" and "Integer Class"
    apex: |
      System.debug(new List<Object>{Integer.valueOf('-007'), Integer.valueOf(2.9), Long.valueOf('9007199254740993')});
      System.debug(new List<Object>{Double.valueOf('1e3'), Decimal.valueOf('1.50'), Boolean.valueOf('TRUE'), Boolean.valueOf('yes')});
    output: |
      (-7, 2, 9007199254740993)
      (1000.0, 1.50, true, false)
  rounding-modes:
    documented: the rounding modes
    source: Apex Reference Guide, "Decimal Class"
    apex: |
      for (RoundingMode mode : new List<RoundingMode>{RoundingMode.UP, RoundingMode.DOWN, RoundingMode.CEILING,
              RoundingMode.FLOOR, RoundingMode.HALF_UP, RoundingMode.HALF_DOWN, RoundingMode.HALF_EVEN}) {
          System.debug(mode + ' ' + (2.5).round(mode) + ' ' + (-2.5).round(mode) + ' ' + (5.5).round(mode));
      }
      (1.5).setScale(0, RoundingMode.UNNECESSARY);
    output: |
      UP 3 -3 6
      DOWN 2 -2 5
      CEILING 3 -2 6
      FLOOR 2 -3 5
      HALF_UP 3 -3 6
      HALF_DOWN 2 -2 5
      HALF_EVEN 2 -2 6
      ! System.MathException: ...
  scale-precision:
    documented: scale and precision
    source: Apex Reference Guide, "Decimal Class"
    apex: |
      Decimal d = 1234.5650;
      System.debug(new List<Object>{d.scale(), d.precision(), d.setScale(2), d.setScale(-2), d.setScale(-2).toPlainString()});
      System.debug(new List<Object>{d.stripTrailingZeros(), (19.0).divide(100, 3), (1.0).divide(3, 2, RoundingMode.UP), (1.10).pow(2)});
      d.divide(0, 2);
    output: |
      (4, 8, 1234.56, 1.2E+3, 1200)
      (1234.565, 0.190, 0.34, 1.2100)
      ! System.MathException: Divide by 0
  format-groups-digits-shows:
    assumed: format groups digits, and shows three decimals at most
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.debug((1234567).format() + ' ' + (1234.50).format() + ' ' + (-0.12345).format());
      update new User(Id = UserInfo.getUserId(), LocaleSidKey = 'de_DE');
      -- next
      System.debug((1234.5).format());
    output: |
      1,234,567 1,234.5 -0.123
      1.234,5
  mod-sign-dividend:
    assumed: mod has the sign of the dividend
    apex: |
      System.debug(new List<Object>{Math.mod(7, 3), Math.mod(-7, 3), Math.mod(7, -3), Math.mod(-7, -3), Math.mod(5000000000L, 7)});
      Math.mod(1, 0);
    output: |
      (1, -1, 1, -1, 2)
      ! System.MathException: Divide by 0
  math-rounds-decimal-half:
    documented: Math rounds a Decimal half to even, and Doubles behave as in Java
    source: Apex Reference Guide, "Math Class"
    apex: |
      Double half = 2.5, zero = 0, minus = -1;
      System.debug(new List<Object>{Math.round(2.5), Math.round(half), Math.floor(-1.5), Math.ceil(half), Math.max(1, 2.5)});
      System.debug(new List<Object>{Math.sqrt(minus), Math.log(zero), Math.pow(10, 400), Math.pow(2, 10), Math.cbrt(27)});
    output: |
      (2, 3, -2, 3.0, 2.5)
      (NaN, -Infinity, Infinity, 1024.0, 3.0)
  version-without-patch-number:
    documented: a Version without a patch number equals all its patches
    source: Apex Reference Guide, "Version Class"
    apex: System.debug(new Version(1, 2).compareTo(new Version(1, 2, 3)) + ' ' + (new Version(1, 2).compareTo(new Version(1, 10)) < 0));
    output: 0 true
