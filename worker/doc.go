// Package worker is the code that runs in the containers of an appmaster pool or gang.
//
// A pool's worker calls [Serve] with a plain function, and a gang's member calls [Join]. Both find
// the ApplicationMaster by themselves and dial it over TLS, each side proving that it holds the
// application's secret. When either returns, let the process exit: with 0 for nil, and otherwise
// with another code and the error on standard error.
//
// docs/pools-and-gangs.md teaches both.
package worker
