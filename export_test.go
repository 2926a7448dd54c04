package whelk

// Charged returns the bytes that count against the memory limit between runs.
func (s *Sandbox) Charged() int64 { return s.system.Budget.Used() }
