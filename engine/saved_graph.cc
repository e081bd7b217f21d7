#include "engine/saved_graph.h"

#include <algorithm>
#include <boost/pfr/core.hpp>
#include <unordered_map>

#include "base/bytes.h"
#include "engine/discovery.h"

namespace engine {
namespace {

using Words = std::vector<std::string>;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

// Members are found by Boost.PFR, so a member that is added to an action cannot be forgotten here.
class Encoder {
 public:
  std::vector<std::string> objects;

  template <Scalar T>
  void put(base::Writer& to, T value) {
    to.number(static_cast<uint64_t>(value));
  }
  static void put(base::Writer& to, std::string_view text) { to.text(text); }
  static void put(base::Writer& to, const std::string& text) { to.text(text); }
  static void put(base::Writer& to, const base::Digest& digest) { to.digest(digest); }
  static void put(base::Writer& to, std::chrono::milliseconds time) { to.number(time.count()); }
  static void put(base::Writer& to, const InputDiscovery* discovery) {
    to.text(discovery != nullptr ? discovery->identity() : "");
  }

  // Neighbouring commands mostly differ in their last words, so a long list may start as an object does.
  void put(base::Writer& to, const Words& words) {
    constexpr size_t long_list = 6;
    size_t shared = 0;
    if (words.size() >= long_list) {
      Start& start = starts_[words.front()];
      shared = std::ranges::mismatch(words, start.words).in1 - words.begin();
      if (shared < words.size() / 2 || words.size() - shared > long_list) {
        start = {words, add_object(base::Writer().texts(words).bytes())};
        shared = words.size();
      }
      to.number(shared).number(start.object);
    } else {
      to.number(0);
    }
    to.number(words.size() - shared);
    for (size_t i = shared; i < words.size(); ++i) to.text(words[i]);
  }

  template <class T>
  void put(base::Writer& to, const std::vector<T>& items) {
    to.number(items.size());
    for (const T& item : items) put(to, item);
  }

  template <class T>
  void put(base::Writer& to, const std::optional<T>& value) {
    to.flag(value.has_value());
    if (value) put(to, *value);
  }

  template <class First, class Second>
  void put(base::Writer& to, const std::pair<First, Second>& pair) {
    put(to, pair.first);
    put(to, pair.second);
  }

  template <class... Choices>
  void put(base::Writer& to, const std::variant<Choices...>& value) {
    to.number(value.index());
    std::visit([&, this](const auto& choice) { this->put(to, choice); }, value);
  }

  template <class T>
  void put(base::Writer& to, const std::shared_ptr<const T>& shared) {
    if (shared && !numbers_.contains(shared.get())) {
      base::Writer object;
      put(object, *shared);
      numbers_[shared.get()] = add_object(object.bytes());
    }
    to.number(shared ? numbers_[shared.get()] + 1 : 0);
  }

  template <class T>
    requires std::is_aggregate_v<T>
  void put(base::Writer& to, const T& value) {
    if constexpr (!std::is_empty_v<T>)
      boost::pfr::for_each_field(value, [&, this](const auto& member) { this->put(to, member); });
  }

 private:
  struct Start {
    Words words;
    size_t object = 0;
  };

  size_t add_object(const std::string& bytes) {
    objects.push_back(bytes);
    return objects.size() - 1;
  }

  std::unordered_map<const void*, size_t> numbers_;
  base::TextMap<Start> starts_;  // by their first words
};

std::string numbers_of(const std::vector<ActionId>& ids) {
  base::Writer writer;
  for (const ActionId id : ids) writer.choice(id);
  return writer.bytes();
}

}  // namespace

// Under the graph's lock.
class SavedGraph::Decoder {
 public:
  explicit Decoder(SavedGraph& graph) : graph_(graph) {}

  template <Scalar T>
  void get(base::Reader& from, T& value) {
    value = static_cast<T>(from.number());
  }
  static void get(base::Reader& from, std::string_view& text) { text = from.text(); }
  static void get(base::Reader& from, std::string& text) { text = from.text(); }
  static void get(base::Reader& from, base::Digest& digest) { digest = from.digest(); }
  static void get(base::Reader& from, std::chrono::milliseconds& time) {
    time = std::chrono::milliseconds(from.number());
  }
  void get(base::Reader& from, const InputDiscovery*& discovery) const {
    const std::string_view identity = from.text();
    if (identity.empty()) return;
    const auto found = std::ranges::find(graph_.discoveries_, identity, &InputDiscovery::identity);
    if (found == graph_.discoveries_.end()) throw base::Malformed();
    discovery = *found;
  }

  void get_words(base::Reader& from, Words& words) const {
    if (const size_t shared = from.number(); shared > 0) {
      words = base::Reader(graph_.objects_[from.index(graph_.objects_.size())]).texts();
      if (shared > words.size()) throw base::Malformed();
      words.resize(shared);
    }
    base::append(words, from.texts());
  }

  template <class T>
  void get(base::Reader& from, std::vector<T>& items) {
    if constexpr (std::is_same_v<T, std::string>) return get_words(from, items);
    items.resize(from.count());
    for (T& item : items) get(from, item);
  }

  template <class T>
  void get(base::Reader& from, std::optional<T>& value) {
    if (from.flag()) get(from, value.emplace());
  }

  template <class First, class Second>
  void get(base::Reader& from, std::pair<First, Second>& pair) {
    get(from, pair.first);
    get(from, pair.second);
  }

  template <class... Choices>
  void get(base::Reader& from, std::variant<Choices...>& value) {
    size_t left = from.index(sizeof...(Choices));
    ((left-- == 0 ? get(from, value.template emplace<Choices>()) : void()), ...);
  }

  template <class T>
  void get(base::Reader& from, std::shared_ptr<const T>& shared) {
    const size_t number = from.index(graph_.objects_.size() + 1);
    if (number == 0) return;
    std::shared_ptr<const void>& known = graph_.decoded_[number];
    if (!known) {
      const auto made = std::make_shared<T>();
      base::Reader object(graph_.objects_[number - 1]);
      get(object, *made);
      known = made;
    }
    shared = std::static_pointer_cast<const T>(known);
  }

  template <class T>
    requires std::is_aggregate_v<T>
  void get(base::Reader& from, T& value) {
    if constexpr (!std::is_empty_v<T>)
      boost::pfr::for_each_field(value, [&, this](auto& member) { this->get(from, member); });
  }

 private:
  SavedGraph& graph_;
};

std::string SavedGraph::encode(const Content& content) {
  Encoder encoder;
  std::unordered_map<const ViewSpec*, size_t> view_numbers;
  std::vector<std::string> view_producers;
  base::Writer edges;
  std::string bodies;
  const size_t count = content.graph.size();
  edges.number(count);
  for (uint32_t index = 0; index < count; ++index) {
    const ActionId id{index};
    const Action& action = content.graph.action(id);
    const Role role = content.role_of(id);
    const auto [view, added] = view_numbers.try_emplace(action.view.get(), view_producers.size());
    if (added) view_producers.push_back(numbers_of(producers_of({.view = action.view})));
    base::Writer producers;
    for (const Input& input : action.inputs) {
      if (const auto* produced = std::get_if<Produced>(&input.content)) producers.choice(produced->action);
    }
    base::Writer body;
    if (role != Role::Unneeded && !content.may_hold_secret(action))
      encoder.put(body.text(content.note_of(id)), action);
    edges.text(action.name).choice(role).number(view->second).text(producers.bytes());
    const LastCost cost = content.cost_of(action);
    edges.number(cost.microseconds).number(cost.peak_memory).number(body.bytes().size());
    bodies += body.bytes();
  }
  base::Writer copies;
  encoder.put(copies, content.copies);
  base::Writer file;
  file.text(content.summary).texts(encoder.objects).texts(view_producers).text(copies.bytes());
  file.text(edges.bytes()).reserve(file.bytes().size() + bodies.size() + sizeof(uint64_t));
  return file.text(bodies).take();
}

SavedGraph::SavedGraph(const std::string& path, std::vector<const InputDiscovery*> discoveries)
    : file_(path), discoveries_(std::move(discoveries)) {
  base::Reader reader(file_.bytes());
  summary_ = reader.text();
  for (std::vector<std::string_view>* texts : {&objects_, &view_producers_}) {
    texts->resize(reader.count());
    for (std::string_view& text : *texts) text = reader.text();
  }
  copies_ = reader.text();
  base::Reader edges(reader.text());
  std::string_view bodies = reader.text();
  edges_.resize(edges.count());
  for (Edges& each : edges_) {
    each = {edges.text(),
            edges.choice(Role::Final),
            static_cast<uint32_t>(edges.index(view_producers_.size())),
            edges.text(),
            {edges.number(), edges.number()},
            bodies.substr(0, edges.index(bodies.size() + 1))};
    bodies.remove_prefix(each.body.size());
  }
}

std::vector<Copy> SavedGraph::copies() {
  const std::lock_guard lock(mutex_);
  base::Reader reader(copies_);
  std::vector<Copy> copies;
  Decoder(*this).get(reader, copies);
  return copies;
}

// An action names only earlier ones, so one pass is enough.
void SavedGraph::mark_users(std::vector<bool>& marked) const {
  const auto has_marked = [&](std::string_view producers) {
    for (base::Reader reader(producers); !reader.at_end();) {
      if (marked[reader.index(marked.size())]) return true;
    }
    return false;
  };
  std::vector<std::optional<bool>> views(view_producers_.size());
  for (size_t id = 0; id < edges_.size(); ++id) {
    const Edges& edges = edges_[id];
    if (edges.role == Role::Unneeded) continue;
    std::optional<bool>& view = views[edges.view];
    if (!view) view = has_marked(view_producers_[edges.view]);
    if (*view || has_marked(edges.producers)) marked[id] = true;
  }
}

base::Reader SavedGraph::body_of(ActionId id) const {
  const std::string_view body = edges_.at(static_cast<size_t>(id)).body;
  if (body.empty()) throw NotSaved();
  return base::Reader(body);
}

std::string_view SavedGraph::note(ActionId id) const { return body_of(id).text(); }

Action SavedGraph::action(ActionId id) {
  base::Reader reader = body_of(id);
  reader.text();  // the note
  const std::lock_guard lock(mutex_);
  Action action;
  Decoder(*this).get(reader, action);
  return action;
}

}  // namespace engine
