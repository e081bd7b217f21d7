#include "remote/program/grpc_server.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "remote/program/messages.h"
#include "remote/program/threads.h"

namespace remote {
namespace {

constexpr int sha256 = 1;
constexpr uint64_t item_overhead = 100;  // a digest and its framing
constexpr size_t digests_per_question = 10'000;
constexpr size_t chunk_size = 256 << 10;

std::string new_uuid() {
  const std::string hex = base::Digest::of(base::unique_name()).hex();
  return hex.substr(0, 8) + "-" + hex.substr(8, 4) + "-4" + hex.substr(12, 3) + "-8" + hex.substr(15, 3) +
         "-" + hex.substr(18, 12);
}

std::string request_metadata() {
  reapi::RequestMetadata metadata;
  metadata.mutable_tool_details()->set_tool_name("tenon");
  metadata.set_action_id("tenon");
  metadata.set_tool_invocation_id(new_uuid());
  return metadata.SerializeAsString();
}

// Moves items in batches while `has_batches` holds, and one by one where it does not or they are too large.
template <class Item>
void move_all(const std::vector<Item*>& items, uint64_t batch_size, std::atomic<bool>& has_batches,
              const std::function<void(const std::vector<Item*>&)>& move_batch,
              const std::function<void(Item&)>& move_one) {
  std::vector<std::vector<Item*>> batches;
  std::vector<Item*> singles;
  uint64_t room = 0;
  for (Item* item : items) {
    const uint64_t size = item->blob.size + item_overhead;
    if (size > batch_size || !has_batches) {
      singles.push_back(item);
      continue;
    }
    if (size > room) {
      batches.emplace_back();
      room = batch_size;
    }
    batches.back().push_back(item);
    room -= size;
  }
  std::mutex mutex;
  in_parallel(batches.size(), [&](size_t at) {
    try {
      move_batch(batches[at]);
    } catch (const Fault& fault) {
      if (fault.code != rpc::Unimplemented) throw;
      has_batches = false;
      const std::lock_guard lock(mutex);
      base::append(singles, batches[at]);
    }
  });
  in_parallel(singles.size(), [&](size_t at) { move_one(*singles[at]); });
}

}  // namespace

std::string reapi_method(const std::string& name) { return "/build.bazel.remote.execution.v2." + name; }

GrpcServer::GrpcServer(Endpoint endpoint, std::chrono::milliseconds timeout, Health::Warn warn)
    : Server(std::move(endpoint), timeout, std::move(warn)),
      channel_(this->endpoint(), health(), request_metadata()) {}

std::string GrpcServer::call_once(Use use, const std::string& method, const std::string& request,
                                  uint64_t bytes) {
  GrpcCall call(channel_, use, reapi_method(method), request.size() + bytes);
  call.write(request, true);
  std::optional<std::string> response = call.read();
  call.finish();
  if (!response) throw malformed("answer");
  return std::move(*response);
}

std::string GrpcServer::call(Use use, const std::string& method, const std::string& request) {
  std::string response;
  health().retry(use, [&] { response = call_once(use, method, request); });
  return response;
}

GrpcServer::Abilities GrpcServer::ask_capabilities(Use use) try {
  reapi::GetCapabilitiesRequest request;
  request.set_instance_name(endpoint().instance);
  const auto said = parse<reapi::ServerCapabilities>(
      call(use, "Capabilities/GetCapabilities", request.SerializeAsString()), "list of capabilities");
  const reapi::CacheCapabilities& cache = said.cache_capabilities();
  if (!cache.digest_function().empty() && std::ranges::count(cache.digest_function(), sha256) == 0)
    throw Fault(Fault::Kind::Permanent, "it does not name blobs by SHA-256");
  Abilities abilities{cache.action_cache_update_capabilities().update_enabled(),
                      said.execution_capabilities().exec_enabled()};
  if (cache.max_batch_total_size_bytes() > 0)
    abilities.batch_size = std::min<uint64_t>(abilities.batch_size, cache.max_batch_total_size_bytes());
  return abilities;
} catch (const Fault& fault) {
  if (fault.code == rpc::Unimplemented) return {};
  throw Fault(Fault::Kind::Permanent, fault.reason);
}

void GrpcServer::require(Use use) {
  std::call_once(asked_, [&] {
    try {
      abilities_ = ask_capabilities(use);
    } catch (const Fault&) {
      unusable_ = std::current_exception();
    }
  });
  if (unusable_) std::rethrow_exception(unusable_);
  if (use == Use::Write && !abilities_.takes_results)
    throw Fault(Fault::Kind::Permanent, "it does not take results from this client");
  if (use == Use::Execute && !abilities_.executes)
    throw Fault(Fault::Kind::Permanent, "it does not run actions");
}

std::string GrpcServer::describe(Use use) {
  require(use);
  if (use == Use::Execute) return "an executor that takes actions";
  get_result(use, Upload::of_bytes("tenon doctor").blob);
  return abilities_.takes_results ? "a gRPC cache that takes uploads" : "a gRPC cache that is read-only";
}

std::optional<std::string> GrpcServer::get_result(Use use, const Blob& action) try {
  require(use);
  reapi::GetActionResultRequest request;
  request.set_instance_name(endpoint().instance);
  set_digest(request.mutable_action_digest(), action);
  request.set_inline_stdout(true);
  request.set_inline_stderr(true);
  return call(use, "ActionCache/GetActionResult", request.SerializeAsString());
} catch (const Fault& fault) {
  if (fault.code == rpc::NotFound) return std::nullopt;
  throw;
}

void GrpcServer::put_result(const Blob& action, const std::string& result) {
  require(Use::Write);
  reapi::UpdateActionResultRequest request;
  request.set_instance_name(endpoint().instance);
  set_digest(request.mutable_action_digest(), action);
  request.mutable_action_result()->ParseFromString(result);
  call(Use::Write, "ActionCache/UpdateActionResult", request.SerializeAsString());
}

std::vector<const Upload*> GrpcServer::find_missing(Use use, const std::vector<const Upload*>& uploads) {
  require(use);
  std::vector<const Upload*> missing;
  for (size_t first = 0; first < uploads.size(); first += digests_per_question) {
    const size_t end = std::min(uploads.size(), first + digests_per_question);
    reapi::FindMissingBlobsRequest request;
    request.set_instance_name(endpoint().instance);
    for (size_t at = first; at < end; ++at) set_digest(request.add_blob_digests(), uploads[at]->blob);
    const auto response = parse<reapi::FindMissingBlobsResponse>(
        call(use, "ContentAddressableStorage/FindMissingBlobs", request.SerializeAsString()),
        "list of blobs");
    std::set<base::Digest> named;
    for (const reapi::Digest& digest : response.missing_blob_digests()) named.insert(blob_of(digest).digest);
    for (size_t at = first; at < end; ++at) {
      if (named.contains(uploads[at]->blob.digest)) missing.push_back(uploads[at]);
    }
  }
  return missing;
}

std::string GrpcServer::resource(const std::string& kind, const Blob& blob) const {
  return base::join(endpoint().instance, kind + "/" + blob.digest.hex() + "/" + std::to_string(blob.size));
}

void GrpcServer::upload(Use use, const std::vector<const Upload*>& uploads) {
  require(use);
  move_all<const Upload>(
      uploads, abilities_.batch_size, writes_batches_,
      [&](const auto& batch) { health().retry(use, [&] { write_batch(use, batch); }); },
      [&](const Upload& upload) { health().retry(use, [&] { write_stream(use, upload); }); });
}

void GrpcServer::write_batch(Use use, const std::vector<const Upload*>& uploads) {
  reapi::BatchUpdateBlobsRequest request;
  request.set_instance_name(endpoint().instance);
  for (const Upload* upload : uploads) {
    auto* item = request.add_requests();
    set_digest(item->mutable_digest(), upload->blob);
    item->set_data(UploadReader(*upload).read(upload->blob.size));
  }
  const auto response = parse<reapi::BatchUpdateBlobsResponse>(
      call_once(use, "ContentAddressableStorage/BatchUpdateBlobs", request.SerializeAsString()), "receipt");
  for (const auto& item : response.responses()) {
    const reapi::Status& status = item.status();
    if (status.code() == rpc::Ok || status.code() == rpc::AlreadyExists) continue;
    Fault fault = fault_of_status(status);
    // For one blob it means that the disk is full, which is not worth a long wait.
    if (status.code() == rpc::ResourceExhausted) fault.is_busy = false;
    throw Fault(fault);
  }
  if (response.responses_size() != request.requests_size()) throw malformed("receipt");
}

void GrpcServer::write_stream(Use use, const Upload& upload) try {
  GrpcCall call(channel_, use, "/google.bytestream.ByteStream/Write", upload.blob.size);
  UploadReader reader(upload);
  reapi::WriteRequest request;
  request.set_resource_name(resource("uploads/" + new_uuid() + "/blobs", upload.blob));
  // A server that has the blob already ends the call early, and reports the full size.
  do {
    request.set_write_offset(static_cast<int64_t>(reader.offset()));
    request.set_data(reader.read(chunk_size));
    request.set_finish_write(reader.at_end());
  } while (call.write(request.SerializeAsString(), reader.at_end()) && !reader.at_end());
  const std::optional<std::string> response = call.read();
  call.finish();
  const int64_t committed = parse<reapi::WriteResponse>(response.value_or(""), "receipt").committed_size();
  if (committed != static_cast<int64_t>(upload.blob.size))
    throw Fault(Fault::Kind::Transient, "it kept only a part of a blob");
} catch (const Fault& fault) {
  if (fault.code != rpc::AlreadyExists) throw;
}

void GrpcServer::download(Use use, const std::vector<Download*>& downloads) {
  require(use);
  move_all<Download>(
      downloads, abilities_.batch_size, reads_batches_,
      [&](const auto& batch) { health().retry(use, [&] { read_batch(use, batch); }); },
      [&](Download& download) { health().retry(use, [&] { read_stream(use, download); }); });
}

void GrpcServer::read_batch(Use use, const std::vector<Download*>& downloads) {
  reapi::BatchReadBlobsRequest request;
  request.set_instance_name(endpoint().instance);
  uint64_t bytes = 0;
  for (const Download* download : downloads) {
    set_digest(request.add_digests(), download->blob);
    bytes += download->blob.size;
  }
  const auto response = parse<reapi::BatchReadBlobsResponse>(
      call_once(use, "ContentAddressableStorage/BatchReadBlobs", request.SerializeAsString(), bytes),
      "batch");
  std::map<std::string, const std::string*> contents;
  for (const auto& item : response.responses()) {
    const reapi::Status& status = item.status();
    if (status.code() == rpc::NotFound) continue;
    if (status.code() != rpc::Ok) throw fault_of_status(status);
    contents[item.digest().hash()] = &item.data();
  }
  for (Download* download : downloads) {
    const auto found = contents.find(download->blob.digest.hex());
    if (found == contents.end()) continue;
    DownloadWriter writer(*download);
    writer.add(*found->second);
    writer.finish();
  }
}

void GrpcServer::read_stream(Use use, Download& download) try {
  GrpcCall call(channel_, use, "/google.bytestream.ByteStream/Read", download.blob.size);
  reapi::ReadRequest request;
  request.set_resource_name(resource("blobs", download.blob));
  call.write(request.SerializeAsString(), true);
  DownloadWriter writer(download);
  while (const std::optional<std::string> message = call.read()) {
    if (!writer.add(parse<reapi::ReadResponse>(*message, "chunk").data())) return writer.finish();
  }
  call.finish();
  writer.finish();
} catch (const Fault& fault) {
  if (fault.code != rpc::NotFound) throw;
}

}  // namespace remote
