setup: |
  Decimal rounded(Decimal value) { return value.setScale(4); }

probes:
  decimal:
    documented: a Decimal converts, and rounds half to even
    source: Apex Reference Guide, "Decimal Class"
    apex: |
      Decimal d = -12.75;
      System.debug(new List<Object>{d.longValue(), d.doubleValue(), d.abs(), (2.5).round(), (3.5).round(), Decimal.valueOf(5000000000L), Decimal.valueOf((Double) 0.25)});
    output: (-12, -12.75, 12.75, 2, 4, 5000000000, 0.25)
  double-long-boolean:
    documented: Doubles, Longs and Booleans convert and format
    source: Apex Reference Guide, "Double Class" and "Long Class" and "Boolean Class"
    apex: |
      Double d = 1234.75;
      Long n = 1234567L;
      System.debug(new List<Object>{d.longValue(), d.round(), d.format(), Double.valueOf((Object) 1.5), n.intValue(), n.format()});
      System.debug(new List<Object>{Boolean.valueOf((Object) true), Boolean.valueOf((Object) false)});
    output: |
      (1234, 1235, 1,234.75, 1.5, 1234567, 1,234,567)
      (true, false)
  math-signs-and-extremes:
    documented: abs, signum, max and min for each type of number
    source: Apex Reference Guide, "Math Class"
    apex: |
      Double low = -1.5, high = 2.5;
      System.debug(new List<Object>{Math.abs(-1.5), Math.abs(-2), Math.abs(-3000000000L), Math.abs(low)});
      System.debug(new List<Object>{Math.signum(-7.5) == -1, Math.signum(0.0) == 0, Math.signum(high) == 1});
      System.debug(new List<Object>{Math.max(1, 2), Math.max(1L, 3000000000L), Math.max(low, high)});
      System.debug(new List<Object>{Math.min(1, 2), Math.min(1L, 3000000000L), Math.min(0.5, 0.25), Math.min(low, high)});
    output: |
      (1.5, 2, 3000000000, 1.5)
      (true, true, true)
      (2, 3000000000, 2.5)
      (1, 1, 0.25, -1.5)
  math-rounding:
    documented: ceil, floor, rint and roundToLong
    source: Apex Reference Guide, "Math Class"
    apex: |
      Double d = -2.75;
      System.debug(new List<Object>{Math.ceil(-2.75) == -2, Math.floor(d) == -3, Math.rint(d) == -3, Math.rint(2.25) == 2});
      System.debug(new List<Object>{Math.roundToLong(d), Math.roundToLong(4.5), Math.roundToLong(5.5)});
    output: |
      (true, true, true, true)
      (-3, 4, 6)
  math-constants:
    documented: E, PI and random
    source: Apex Reference Guide, "Math Class"
    apex: |
      Double chance = Math.random();
      System.debug(new List<Object>{Math.E, Math.PI, chance >= 0 && chance < 1, chance == Math.random()});
    output: (2.718281828459045, 3.141592653589793, true, false)
  math-functions:
    documented: trigonometry, powers and logarithms, of a Decimal and of a Double
    source: Apex Reference Guide, "Math Class"
    apex: |
      Double half = 0.5, one = 1;
      System.debug(new List<Object>{rounded(Math.acos(0.5)), rounded(Math.acos(half))});
      System.debug(new List<Object>{rounded(Math.asin(0.5)), rounded(Math.asin(half))});
      System.debug(new List<Object>{rounded(Math.atan(0.5)), rounded(Math.atan(half))});
      System.debug(new List<Object>{rounded(Math.cbrt(0.5)), rounded(Math.cbrt(half))});
      System.debug(new List<Object>{rounded(Math.cos(0.5)), rounded(Math.cos(half))});
      System.debug(new List<Object>{rounded(Math.cosh(0.5)), rounded(Math.cosh(half))});
      System.debug(new List<Object>{rounded(Math.exp(0.5)), rounded(Math.exp(half))});
      System.debug(new List<Object>{rounded(Math.log(0.5)), rounded(Math.log(half))});
      System.debug(new List<Object>{rounded(Math.log10(0.5)), rounded(Math.log10(half))});
      System.debug(new List<Object>{rounded(Math.sin(0.5)), rounded(Math.sin(half))});
      System.debug(new List<Object>{rounded(Math.sinh(0.5)), rounded(Math.sinh(half))});
      System.debug(new List<Object>{rounded(Math.sqrt(0.5)), rounded(Math.sqrt(half))});
      System.debug(new List<Object>{rounded(Math.tan(0.5)), rounded(Math.tan(half))});
      System.debug(new List<Object>{rounded(Math.tanh(0.5)), rounded(Math.tanh(half))});
      System.debug(new List<Object>{rounded(Math.atan2(0.5, 0.5)), rounded(Math.atan2(one, one))});
    output: |
      (1.0472, 1.0472)
      (0.5236, 0.5236)
      (0.4636, 0.4636)
      (0.7937, 0.7937)
      (0.8776, 0.8776)
      (1.1276, 1.1276)
      (1.6487, 1.6487)
      (-0.6931, -0.6931)
      (-0.3010, -0.3010)
      (0.4794, 0.4794)
      (0.5211, 0.5211)
      (0.7071, 0.7071)
      (0.5463, 0.5463)
      (0.4621, 0.4621)
      (0.7854, 0.7854)
  version:
    documented: a Version gives its parts, and null for a patch that it lacks
    source: Apex Reference Guide, "Version Class"
    apex: |
      Version three = new Version(1, 2, 3);
      System.debug(new List<Object>{three.major(), three.minor(), three.patch(), new Version(1, 2).patch()});
    output: (1, 2, 3, null)
  location:
    documented: a degree of latitude is 111 km
    source: Apex Reference Guide, "Location Class"
    apex: |
      Location south = Location.newInstance(10, 20), north = Location.newInstance(11, 20);
      System.debug(new List<Object>{south.getLatitude(), south.latitude, south.longitude, Location.getDistance(south, north, 'km').round(), Location.getDistance(south, north, 'mi').round()});
    output: (10.0, 10.0, 20.0, 111, 69)
