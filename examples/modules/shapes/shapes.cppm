export module shapes;

export import :polygon;
export import :text;
