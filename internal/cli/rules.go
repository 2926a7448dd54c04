package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/escape"
)

func (f *flags) ruleOptions() (options []whelk.Option, err error) {
	if f.policyFile != "" {
		file, err := os.Open(f.policyFile)
		if err != nil {
			return nil, fmt.Errorf("--policy: %w", err)
		}
		defer func() { _ = file.Close() }() // it was only read
		rules, err := whelk.ParsePolicy(file, f.stage)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.policyFile, err)
		}
		f.rules = rules
		options = append(options, whelk.WithPolicy(rules), whelk.WithProtectedFile(f.policyFile))
	} else if f.stage != "" {
		return nil, errors.New("--stage selects an overlay of a policy, but there is no --policy")
	}
	if len(f.urls)+len(f.methods) > 0 {
		options = append(options, whelk.WithURLs(f.urls...), whelk.WithMethods(f.methods...))
	}
	return options, nil
}

// auditLog is the file of --audit, if there is one.
type auditLog struct {
	file *os.File
	// ctx ends if a line cannot be written: what cannot be recorded must not happen.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (f *flags) openAudit() (log *auditLog, err error) {
	log = &auditLog{ctx: context.Background()}
	if f.auditFile == "" {
		return log, nil
	}
	if log.file, err = os.OpenFile(f.auditFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, fmt.Errorf("--audit: %w", err)
	}
	log.ctx, log.cancel = context.WithCancelCause(log.ctx)
	return log, nil
}

func (log *auditLog) options() []whelk.Option {
	if log.file == nil {
		return nil
	}
	return []whelk.Option{whelk.WithProtectedFile(log.file.Name()), whelk.WithAudit(func(event whelk.Event) {
		if err := escape.WriteJSON(log.file, event); err != nil {
			log.cancel(fmt.Errorf("--audit: %w", err))
		}
	})}
}

func (log *auditLog) close() {
	if log.file != nil {
		log.cancel(nil)
		_ = log.file.Close() // every line was written unbuffered
	}
}
