#include "engine/output_list.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/bytes.h"
#include "base/diagnostic.h"

namespace engine {
namespace {

std::string record_of(const std::string& output, const OutputList::Item& item) {
  const std::string body = base::Writer().text(output).text(item.maker).flag(item.is_link).bytes();
  return base::Writer().text(base::seal(body)).bytes();
}

bool lies_in_out(const std::string& path) {
  const std::optional<base::RelativePath> clean = base::RelativePath::parse(path);
  return clean && clean->str() == path && !base::below(out_folder, path).value_or("").empty();
}

}  // namespace

OutputList::OutputList(Folders folders) : folders_(std::move(folders)), file_(folders_.on_disk(path)) {
  const base::MappedFile file(file_);
  try {
    for (base::Reader records(file.bytes()); !records.at_end();) {
      const std::string_view sealed = records.text();
      base::Reader record(base::unseal(sealed).value_or(""));
      const std::string output(record.text());
      Item item{std::string(record.text()), record.flag()};
      if (lies_in_out(output)) items_[output] = std::move(item);
      size_ = sealed.end() - file.bytes().begin();
    }
  } catch (const base::Malformed&) {
    // The next record is written over the damage.
  }
}

void OutputList::append(const std::string& output, const Item& item) {
  if (!appending_) appending_ = base::open_file(file_, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0666);
  if (ftruncate(appending_.get(), static_cast<off_t>(size_)) != 0) base::throw_system_error("write", file_);
  const std::string record = record_of(output, item);
  base::write_all(appending_.get(), record, file_);
  size_ += record.size();
  items_[output] = item;
}

void OutputList::declare(const std::string& output, const std::string& maker) {
  const std::lock_guard lock(mutex_);
  makers_[output] = maker;
  if (const auto known = items_.find(output); known != items_.end() && known->second.maker != maker)
    append(output, {maker, known->second.is_link});
}

void OutputList::add(const std::string& output, bool is_link) {
  if (!base::below(out_folder, output)) return;
  const std::lock_guard lock(mutex_);
  const auto known = items_.find(output);
  Item item{known == items_.end() ? "" : known->second.maker, is_link};
  if (const auto maker = makers_.find(output); maker != makers_.end()) item.maker = maker->second;
  if (known == items_.end() || known->second != item) append(output, item);
}

bool OutputList::remove_from_disk(const std::string& output, bool is_link) const {
  for (std::string_view above = base::parent(output); above != out_folder; above = base::parent(above)) {
    if (base::type_of(folders_.on_disk(above)) == base::FileType::Link) return false;
  }
  const std::string file = folders_.on_disk(output);
  const auto next = items_.lower_bound(output + "/");
  const bool holds_outputs = next != items_.end() && base::below(output, next->first);
  // A copy of out/ that followed links has a folder for each of them.
  if (base::type_of(file) != base::FileType::Folder || (is_link && !holds_outputs)) base::remove_tree(file);
  return true;
}

void OutputList::remove(const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    const bool is_reached = remove_from_disk(output, items_.at(output).is_link);
    items_.erase(output);
    for (std::string_view above = base::parent(output); is_reached && above != out_folder;
         above = base::parent(above)) {
      if (rmdir(folders_.on_disk(above).c_str()) != 0 && errno != ENOENT) break;
    }
  }
}

// The folders above it stay, since another thread may be about to publish there.
void OutputList::discard(const std::string& output) {
  const std::lock_guard lock(mutex_);
  const auto item = items_.find(output);
  if (item == items_.end()) return;
  remove_from_disk(output, item->second.is_link);
  items_.erase(item);
  save();
}

void OutputList::save() {
  std::string records;
  for (const auto& [output, item] : items_) records += record_of(output, item);
  base::PendingFile file(folders_.on_disk(staging_folder), 0666);
  base::write_all(file.fd(), records, file_);
  file.commit(file_);
  appending_ = base::Fd();
  size_ = records.size();
}

}  // namespace engine
