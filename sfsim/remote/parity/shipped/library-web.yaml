files:
  staticresources/Greeting.resource: hello
  staticresources/Greeting.resource-meta.xml: <StaticResource><contentType>text/plain</contentType></StaticResource>
  Echo.cls: |
    @IsTest
    public class Echo implements HttpCalloutMock, WebServiceMock {
        public class Words {
            public String text;
            private String[] text_type_info = new String[]{'text', 'urn:e', null, '0', '1', 'false'};
        }
        public HttpResponse respond(HttpRequest request) {
            HttpResponse response = new HttpResponse();
            response.setBody(request.getMethod() + ' ' + request.getEndpoint());
            return response;
        }
        public void doInvoke(Object stub, Object request, Map<String, Object> response, String endpoint, String action,
                String requestName, String responseNamespace, String responseName, String responseType) {
            ((Words) request).text += ' ' + requestName;
            response.put('response_x', request);
        }
    }

probes:
  request:
    documented: a request keeps what is set
    source: Apex Reference Guide, "HttpRequest Class"
    apex: |
      HttpRequest it = new HttpRequest();
      it.setEndpoint('https://example.com/a'); it.setMethod('PUT'); it.setCompressed(true); it.setHeader('Accept', 'text/xml'); it.setTimeout(120000);
      it.setBodyAsBlob(Blob.valueOf('<a/>'));
      System.debug(new List<Object>{it.getEndpoint(), it.getMethod(), it.getCompressed(), it.getHeader('Accept'), it.getBody(), it.getBodyDocument().getRootElement().getName()});
      it.setBody('text');
      System.debug(it.getBodyAsBlob().size());
      Dom.Document doc = new Dom.Document();
      doc.createRootElement('b', null, null);
      it.setBodyDocument(doc);
      System.debug(it.getBody() == doc.toXmlString());
    output: |
      (https://example.com/a, PUT, true, text/xml, <a/>, a)
      4
      true
  response:
    documented: a response keeps what is set, and reads its body as XML
    source: Apex Reference Guide, "HttpResponse Class"
    apex: |
      HttpResponse it = new HttpResponse();
      it.setStatus('Created'); it.setStatusCode(201); it.setHeader('Age', '3'); it.setBodyAsBlob(Blob.valueOf('blob'));
      System.debug(new List<Object>{it.getStatus(), it.getStatusCode(), it.getHeader('Age'), it.getBody()});
      it.setBody('<a/>');
      XmlStreamReader reader = it.getXmlStreamReader();
      reader.next();
      System.debug(new List<Object>{it.getBodyAsBlob().size(), it.getBodyDocument().getRootElement().getName(), reader.getLocalName()});
    output: |
      (Created, 201, 3, blob)
      (4, a, a)
  mock:
    documented: in a test, the mock answers a callout
    source: Apex Developer Guide, "Testing HTTP Callouts by Implementing the HttpCalloutMock Interface Interface"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.setMock(HttpCalloutMock.class, new Echo());
      HttpRequest request = new HttpRequest();
      request.setEndpoint('https://example.com/a'); request.setMethod('GET'); request.setClientCertificateName('Own');
      System.debug(new List<Object>{new Http().send(request).getBody(), Limits.getCallouts()});
    output: (GET https://example.com/a, 1)
  resource-mocks:
    documented: a mock answers with a static resource
    source: Apex Reference Guide, "StaticResourceCalloutMock Class" and "MultiStaticResourceCalloutMock Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      StaticResourceCalloutMock one = new StaticResourceCalloutMock();
      one.setStaticResource('Greeting'); one.setStatusCode(200); one.setStatus('OK'); one.setHeader('Age', '1');
      MultiStaticResourceCalloutMock many = new MultiStaticResourceCalloutMock();
      many.setStaticResource('https://example.com/a', 'Greeting'); many.setStatusCode(201); many.setStatus('Created'); many.setHeader('Age', '2');
      HttpRequest request = new HttpRequest();
      request.setEndpoint('https://example.com/a'); request.setMethod('GET');
      for (HttpCalloutMock mock : new List<HttpCalloutMock>{one, many}) {
          HttpResponse it = mock.respond(request);
          System.debug(new List<Object>{it.getBody(), it.getStatusCode(), it.getStatus(), it.getHeader('Age')});
      }
    output: |
      (hello, 200, OK, 1)
      (hello, 201, Created, 2)
  soap-mock:
    documented: in a test, the mock answers a SOAP callout
    source: Apex Developer Guide, "Test Web Service Callouts"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Test.setMock(WebServiceMock.class, new Echo());
      Echo.Words words = new Echo.Words();
      words.text = 'hello';
      Map<String, Echo.Words> response = new Map<String, Echo.Words>();
      WebServiceCallout.invoke(new Echo(), words, response, new String[]{'https://example.com', '', 'urn:e', 'ask', 'urn:e', 'answer', 'Echo.Words'});
      System.debug(response.get('response_x').text);
    output: hello ask
  rest:
    documented: a REST request and response keep what is set
    source: Apex Reference Guide, "RestContext Class" and "RestRequest Class" and "RestResponse Class"
    apex: |
      RestRequest request = new RestRequest();
      request.httpMethod = 'POST'; request.remoteAddress = '192.0.2.1'; request.resourcePath = '/jobs/*'; request.requestBody = Blob.valueOf('in');
      request.addHeader('Accept', 'text/plain');
      System.debug(new List<Object>{request.httpMethod, request.remoteAddress, request.resourcePath, request.requestBody.toString(), request.headers});
      RestContext.response = new RestResponse();
      RestContext.response.statusCode = 202; RestContext.response.responseBody = Blob.valueOf('out');
      RestContext.response.addHeader('Age', '3');
      System.debug(new List<Object>{RestContext.response.statusCode, RestContext.response.responseBody.toString(), RestContext.response.headers});
    output: |
      (POST, 192.0.2.1, /jobs/*, in, {Accept=text/plain})
      (202, out, {Age=3})
