// Package wire is the bytes of MTP: its codes, containers and datasets. The
// initiator and the simulator both speak through it.
package wire

// The kinds of container.
const (
	Command  uint16 = 1
	Data     uint16 = 2
	Response uint16 = 3
	Event    uint16 = 4
)

// Operations.
const (
	GetDeviceInfo      uint16 = 0x1001
	OpenSession        uint16 = 0x1002
	CloseSession       uint16 = 0x1003
	GetStorageIDs      uint16 = 0x1004
	GetStorageInfo     uint16 = 0x1005
	GetObjectHandles   uint16 = 0x1007
	GetObjectInfo      uint16 = 0x1008
	GetObject          uint16 = 0x1009
	DeleteObject       uint16 = 0x100B
	SendObjectInfo     uint16 = 0x100C
	SendObject         uint16 = 0x100D
	GetObjectPropValue uint16 = 0x9803
	SetObjectPropValue uint16 = 0x9804
	GetObjectPropList  uint16 = 0x9805
)

// Responses.
const (
	OK                 uint16 = 0x2001
	GeneralError       uint16 = 0x2002
	SessionNotOpen     uint16 = 0x2003
	Unsupported        uint16 = 0x2005
	Incomplete         uint16 = 0x2007
	BadStorage         uint16 = 0x2008
	BadHandle          uint16 = 0x2009
	StorageFull        uint16 = 0x200C
	WriteProtected     uint16 = 0x200D
	ReadOnly           uint16 = 0x200E
	AccessDenied       uint16 = 0x200F
	StorageGone        uint16 = 0x2013
	NoObjectInfo       uint16 = 0x2015
	Busy               uint16 = 0x2019
	BadParent          uint16 = 0x201A
	BadParameter       uint16 = 0x201D
	SessionAlreadyOpen uint16 = 0x201E
	Cancelled          uint16 = 0x201F
	TooLarge           uint16 = 0xA809
)

// Events.
const (
	EventCancel      uint16 = 0x4001
	EventObjectAdded uint16 = 0x4002
)

// Formats of objects.
const (
	FormatFile   uint16 = 0x3000
	FormatFolder uint16 = 0x3001
)

// Properties of objects.
const (
	PropFormat   uint16 = 0xDC02
	PropSize     uint16 = 0xDC04
	PropName     uint16 = 0xDC07
	PropModified uint16 = 0xDC09
)

// The class's control requests, and their request types.
const (
	ClassOut      uint8 = 0x21
	ClassIn       uint8 = 0xA1
	RequestCancel uint8 = 0x64
	RequestReset  uint8 = 0x66
	RequestStatus uint8 = 0x67
)

// All stands for the root as a parent, for every property, for every object,
// and for a size or length that does not fit 32 bits.
const All uint32 = 0xFFFFFFFF
