// Package languages tests the SDKs with their real compilers: Cargo, clang,
// AssemblyScript, tsc and Go. Run it with "make test-languages".
package languages
