probes:
  blob-encodingutil:
    documented: Blob and EncodingUtil
    source: Apex Reference Guide, "EncodingUtil Class" and "Blob Class"
    apex: |
      Blob b = Blob.valueOf('é?');
      System.debug(b.size() + ' ' + EncodingUtil.base64Encode(b) + ' ' + EncodingUtil.convertToHex(b) + ' ' + EncodingUtil.base64Decode('YQ'));
      System.debug(EncodingUtil.urlEncode('a b*~é/', 'UTF-8') + ' ' + EncodingUtil.urlDecode('a+b%C3%A9', 'UTF-8'));
      EncodingUtil.convertFromHex('ff').toString();
    output: |
      3 w6k/ c3a93f Blob[1]
      a+b*%7E%C3%A9%2F a bé
      ! System.StringException: BLOB is not a valid UTF-8 string
  digests-macs-give-vectors:
    documented: digests and MACs give the vectors of RFC 1321 and RFC 2202
    source: Apex Reference Guide, "Crypto Class"
    apex: |
      System.debug(EncodingUtil.convertToHex(Crypto.generateDigest('MD5', Blob.valueOf('abc'))));
      System.debug(EncodingUtil.convertToHex(Crypto.generateMac('hmacSHA1', Blob.valueOf('what do ya want for nothing?'), Blob.valueOf('Jefe'))));
    output: |
      900150983cd24fb0d6963f7d28e17f72
      effcdf6ae5eb2fa2d27416d5f184df9c259a7c79
  aes-gives-vector-nist:
    documented: AES gives the vector of NIST SP 800-38A, and then a block of padding
    source: Apex Reference Guide, "Crypto Class"
    apex: |
      Blob key = EncodingUtil.convertFromHex('2b7e151628aed2a6abf7158809cf4f3c');
      Blob vector = EncodingUtil.convertFromHex('000102030405060708090a0b0c0d0e0f');
      Blob secret = Crypto.encrypt('AES128', key, vector, EncodingUtil.convertFromHex('6bc1bee22e409f96e93d7e117393172a'));
      System.debug(secret.size() + ' ' + EncodingUtil.convertToHex(secret).left(32));
      System.debug(Crypto.decryptWithManagedIV('AES128', key, Crypto.encryptWithManagedIV('AES128', key, Blob.valueOf('x'))).toString());
      Crypto.encrypt('AES256', key, vector, secret);
    output: |
      32 7649abac8119b246cee98e9b12e9197d
      x
      ! System.InvalidParameterValueException: Invalid private key. Must be 32 bytes.
  uuid-version-4-survives:
    documented: a UUID is of version 4, and survives being text
    source: Apex Reference Guide, "UUID Class"
    apex: |
      UUID one = UUID.randomUUID();
      System.debug(one.toString().mid(14, 1) + ' ' + (UUID.fromString(one.toString()) == one) + ' ' + (UUID.randomUUID() == one));
    output: 4 true false
  url:
    documented: Url
    source: Apex Reference Guide, "URL Class"
    apex: |
      Url u = new Url('https://me@example.com:8443/a/b?q=1#top');
      System.debug(new List<Object>{u.getProtocol(), u.getUserInfo(), u.getHost(), u.getPort(), u.getFile(), u.getRef()});
      System.debug(new Url(u, '../c').toExternalForm());
      new Url('example.com');
    output: |
      (https, me, example.com, 8443, /a/b?q=1, top)
      https://me@example.com:8443/c
      ! System.StringException: no protocol: example.com
  restcontext-holds-what-put:
    documented: RestContext holds what is put into it
    source: Apex Reference Guide, "RestContext Class"
    apex: |
      System.debug(RestContext.request);
      RestContext.request = new RestRequest();
      RestContext.request.requestURI = '/a';
      RestContext.request.addParameter('b', 'c');
      System.debug(RestContext.request.requestUri + RestContext.request.params);
      RestContext.request.addHeader('Cookie', 'x');
    output: |
      null
      /a{b=c}
      ! System.InvalidHeaderException: ...
  header-keys-come-order:
    assumed: header keys come in the order of a Java HashMap
    apex: |
      HttpResponse response = new HttpResponse();
      response.setHeader('someKey', '1');
      response.setHeader('anotherKey', '2');
      System.debug(response.getHeaderKeys());
    output: (anotherKey, someKey)
