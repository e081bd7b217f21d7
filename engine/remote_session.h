// One build's connection to a remote cache and a remote executor.
#pragma once

#include "engine/event_queue.h"
#include "engine/remote_cache.h"
#include "engine/remote_runner.h"
#include "remote/config.h"

namespace engine {

struct RemoteSession {
  RemoteSession(const remote::Config& config, cache::Store& store, EventQueue& events)
      : config(config),
        client(config.servers, store,
               [&events](const std::string& why) {
                 events.post({.kind = Event::Kind::RemoteTrouble, .text = why});
               }),
        cache(client, store),
        runner(config.servers, client, cache, store) {}

  bool has_executor() const { return !config.servers.executor_url.empty(); }

  remote::Config config;
  remote::Client client;
  RemoteCache cache;
  RemoteRunner runner;
};

}  // namespace engine
