#include <event2/event.h>
#include <event2/http.h>
#include <stdio.h>

// Calls both libraries.
int main(void) {
  struct event_base* base = event_base_new();
  struct evhttp_uri* uri = evhttp_uri_parse("http://example.org:8080/a");
  if (base == NULL || uri == NULL) return 1;
  const int port = evhttp_uri_get_port(uri);
  printf("libevent %s with %s: port %d\n", event_get_version(), event_base_get_method(base), port);
  evhttp_uri_free(uri);
  event_base_free(base);
  return port == 8080 ? 0 : 1;
}
