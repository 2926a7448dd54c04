package value

// The methods in this file turn a decoder's tokens into the events of --stream.
// Each open container has one item, its part of the path. As in jq, a leaf is
// held back until the token after it shows that it is whole.

// afterValue is Decoder.lastSeen after a scalar or a container.
const afterValue = 'v'

func (d *Decoder) event(leaf Value) {
	if path := d.heap.Array(d.items...); leaf.Present() {
		d.ready = d.heap.Array(path, leaf)
	} else {
		d.ready = d.heap.Array(path)
	}
	d.next = Value{}
}

func (d *Decoder) streamValue(v Value) (fault string) {
	switch {
	case len(d.levels) == 0:
		d.event(v)
	case d.lastSeen == afterValue:
		return "Expected separator between values"
	default:
		d.next, d.lastSeen = v, afterValue
	}
	return ""
}

func (d *Decoder) streamToken(c byte) (fault string) {
	array, object, _ := d.inside()
	step := &Value{}
	if array || object {
		step = &d.items[len(d.items)-1]
	}
	last, keyless := d.lastSeen, object && step.IsNull()
	switch c {
	case '[', '{':
		fault = d.streamOpen(c == '{', keyless)
	case ':':
		switch {
		case !object:
			return notInObject
		case !d.next.Present():
			return noKey
		case !d.next.IsString():
			return keyNotString
		case !keyless:
			return "':' should follow a key"
		}
		*step, d.next = d.next, Value{}
	case ',':
		switch {
		case last != afterValue:
			return noValue
		case !array && !object:
			return "',' not as part of an object or array"
		case keyless:
			return notPairs
		case d.next.Present():
			d.event(d.next)
		}
		if object {
			*step = Null()
		} else {
			*step = Float(step.Float() + 1)
		}
	default:
		return d.streamClose(c, array, object, keyless)
	}
	d.lastSeen = c
	return fault
}

func (d *Decoder) streamOpen(object, keyless bool) (fault string) {
	switch {
	case len(d.levels) > 0 && d.lastSeen == afterValue:
		return "Expected a separator between values"
	case keyless:
		return "Expected string key after '" + string(d.lastSeen) + "'"
	}
	if fault = d.open(object); fault == "" {
		if d.next = Int(0); object {
			d.next = Null()
		}
		d.claim()
	}
	return fault
}

func (d *Decoder) streamClose(c byte, array, object, keyless bool) (fault string) {
	switch last := d.lastSeen; {
	case !array && !object:
		return "Unmatched '" + string(c) + "' at the top-level"
	case last == ',' && c == ']':
		return noElement
	case last == ',':
		return "Expected another key:value pair"
	case object && c == ']':
		return "Unmatched ']' in the middle of an object"
	case array && c == '}':
		return "Unmatched '}' in the middle of an array"
	case last == ':':
		return "Missing value in key:value pair"
	case last == '[':
		d.drop()
		return d.streamValue(d.heap.NewArray(0))
	case last == '{':
		d.drop()
		return d.streamValue(d.heap.NewObject(0))
	case keyless:
		return notPairs
	case d.next.Present():
		d.event(d.next)
		d.at-- // the bracket has an event of its own to give
	default:
		d.event(Value{})
		d.drop()
	}
	return ""
}
