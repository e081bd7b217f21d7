#include "remote/program/server.h"

#include <unistd.h>

#include <deque>

#include "base/path.h"
#include "base/text.h"

namespace remote {
namespace {

// Copies that are here only to be passed on.
struct Borrowed {
  Borrowed() = default;
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    for (const Download& download : downloads) unlink(download.path.c_str());
  }

  std::vector<Download> downloads;
  std::deque<Upload> uploads;
};

}  // namespace

Server::Server(Endpoint endpoint, std::chrono::milliseconds timeout, Health::Warn warn)
    : endpoint_(std::move(endpoint)), health_(endpoint_.shown, endpoint_.secrets, timeout, std::move(warn)) {}

void Server::borrow_from(Lender lender, std::string scratch) {
  lender_ = std::move(lender);
  scratch_ = std::move(scratch);
}

bool Server::has_files(Use use, const std::vector<RemoteFile>& files) {
  std::deque<Upload> uploads;
  std::vector<const Upload*> asked;
  for (const RemoteFile& file : files) {
    // Nobody downloads the empty blob, and some servers always call it missing.
    if (file.blob.size != 0) asked.push_back(&uploads.emplace_back(Upload::of_file(file)));
  }
  return find_missing(use, asked).empty();
}

void Server::send(Use use, const std::vector<const Upload*>& uploads) {
  std::vector<base::Digest> digests;
  digests.reserve(uploads.size());
  for (const Upload* upload : uploads) digests.push_back(upload->blob.digest);
  sent_.ensure(digests, [&](const std::vector<size_t>& taken) {
    std::vector<const Upload*> ours;
    ours.reserve(taken.size());
    for (const size_t at : taken) ours.push_back(uploads[at]);
    send_claimed(use, std::move(ours));
    return true;
  });
}

void Server::send_claimed(Use use, std::vector<const Upload*> uploads) {
  std::vector<const Upload*> needed;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(uploads, [&](const Upload* upload) {
      const bool goes_unasked = damaged_.erase(upload->blob.digest) != 0 || !is_worth_asking_for(*upload);
      if (goes_unasked) needed.push_back(upload);
      return goes_unasked;
    });
  }
  base::append(needed, find_missing(use, uploads));

  Borrowed borrowed;
  for (const Upload*& upload : needed) {
    if (!lender_ || upload->is_here()) continue;
    const std::string path = base::join(scratch_, base::unique_name());
    borrowed.downloads.push_back({upload->blob, path});
    upload = &borrowed.uploads.emplace_back(Upload{upload->blob, path});
  }
  if (!borrowed.downloads.empty()) lender_(borrowed.downloads);
  upload(use, needed);
}

void Server::receive(Use use, std::vector<Download>& downloads) {
  std::vector<Download*> wanted;
  for (Download& download : downloads) {
    if (download.state == Download::State::Here) continue;
    download.state = Download::State::Missing;
    wanted.push_back(&download);
  }
  download(use, wanted);
  for (const Download* download : wanted) {
    if (download->state == Download::State::Here) continue;
    sent_.forget(download->blob.digest);
    const std::lock_guard lock(mutex_);
    if (download->state == Download::State::Damaged) damaged_.insert(download->blob.digest);
  }
}

std::string Server::read_blob(Use use, const Blob& blob) {
  if (blob.size == 0) return {};
  if (blob.size > largest_message) throw Fault(Fault::Kind::Single, "a log or a listing is too large");
  std::vector<Download> downloads{{blob}};
  receive(use, downloads);
  if (downloads[0].state != Download::State::Here) throw fault_of(downloads[0]);
  return std::move(downloads[0].bytes);
}

void Server::forget_blobs() {
  sent_.forget_all();
  ++era_;
}

Fault fault_of(const Download& download) {
  const bool is_missing = download.state == Download::State::Missing;
  return {Fault::Kind::Single, "the blob " + download.blob.digest.hex() +
                                   (is_missing ? " is missing" : " does not match its digest")};
}

}  // namespace remote
