package scriptapi

const (
	onlyHTTP   = "use fetch, and poll on a timer or a schedule"
	noPage     = "a plugin has no page"
	noThreads  = "a plugin has one thread; call the function, or another plugin's operation"
	wholeBody  = "work on the whole text or bytes"
	useStorage = `use bridge.call("storage.get") and "storage.set"`
	useImport  = "import the file, and it is bundled with the script"
)

// AbsentGlobals are the well-known globals of the web and of Node that a script
// does not have, each with what to do instead.
var AbsentGlobals = map[string]string{
	"process":    "read config.settings; only process.env.NODE_ENV is defined",
	"require":    "use import, with a plain string",
	"__dirname":  useImport,
	"__filename": useImport,

	"window":                "use globalThis",
	"document":              noPage,
	"location":              noPage,
	"navigator":             "read config.locale",
	"alert":                 `use bridge.call("notify.show")`,
	"requestAnimationFrame": "use setTimeout",
	"DOMParser":             "import a parser that is written in JavaScript",
	"FileReader":            "use a Blob's text() or arrayBuffer()",
	"localStorage":          useStorage,
	"sessionStorage":        useStorage,
	"indexedDB":             useStorage,
	"caches":                useStorage,

	"XMLHttpRequest": "use fetch",
	"WebSocket":      onlyHTTP,
	"EventSource":    onlyHTTP,
	"URLPattern":     "use a regular expression on a URL's pathname",

	"Worker":           noThreads,
	"MessageChannel":   noThreads,
	"BroadcastChannel": noThreads,
	"Atomics":          noThreads,
	"WebAssembly":      "make the module a plugin of its own, and call its operations",

	"WritableStream":      wholeBody,
	"TransformStream":     wholeBody,
	"TextEncoderStream":   "use TextEncoder",
	"TextDecoderStream":   "use TextDecoder",
	"CompressionStream":   "import a compressor that is written in JavaScript",
	"DecompressionStream": "import a decompressor that is written in JavaScript",

	"Temporal": "use Date and Intl.DateTimeFormat, or import a library for dates",
}
