package network

import (
	"context"
	"crypto/tls"
	"errors"

	"github.com/whelk-sh/whelk/internal/policy"
)

// Fault is why a request failed. It is all that a script learns of an error,
// whose own text may name the host's resolver, addresses or files.
type Fault string

// The faults.
const (
	BadURL         Fault = "the URL is malformed"
	NoSuchHost     Fault = "the host name could not be resolved"
	ConnectFailed  Fault = "no connection could be made"
	TLSFailed      Fault = "the TLS handshake failed"
	BadCertificate Fault = "the server's certificate could not be verified"
	TimedOut       Fault = "the request timed out"
	EmptyReply     Fault = "the server sent no reply"
	BadReply       Fault = "the reply is not valid HTTP"
	ReceiveFailed  Fault = "the connection failed"
	Truncated      Fault = "the reply ends too soon"
	BadEncoding    Fault = "the reply's content encoding is unknown or corrupt"
)

func (f Fault) Error() string { return string(f) }

// explain turns any error into one that a script may see.
func (x *exchange) explain(err error, otherwise Fault) error {
	switch {
	case err == nil:
		return nil
	case x.p.Stopped():
		return x.p.Err()
	case errors.Is(context.Cause(x.ctx), TimedOut):
		return TimedOut
	}
	if refusal, ok := errors.AsType[*policy.Refusal](err); ok {
		return refusal
	}
	if fault, ok := errors.AsType[Fault](err); ok {
		return fault
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return BadCertificate
	}
	return otherwise
}
