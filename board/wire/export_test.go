package wire

// Discover lets tests choose the address that is signed.
var Discover = (*Server).discover
