package yarn

// The zero id is empty text, so that an id which is not known yet survives JSON and flags.

// MarshalText implements [encoding.TextMarshaler].
func (id ApplicationID) MarshalText() ([]byte, error) { return idText(id), nil }

// MarshalText implements [encoding.TextMarshaler].
func (id AttemptID) MarshalText() ([]byte, error) { return idText(id), nil }

// MarshalText implements [encoding.TextMarshaler].
func (id ContainerID) MarshalText() ([]byte, error) { return idText(id), nil }

// MarshalText implements [encoding.TextMarshaler].
func (id NodeID) MarshalText() ([]byte, error) { return idText(id), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ApplicationID) UnmarshalText(text []byte) error { return setID(id, text, ParseApplicationID) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *AttemptID) UnmarshalText(text []byte) error { return setID(id, text, ParseAttemptID) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ContainerID) UnmarshalText(text []byte) error { return setID(id, text, ParseContainerID) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *NodeID) UnmarshalText(text []byte) error { return setID(id, text, ParseNodeID) }

type identifier interface {
	comparable
	String() string
}

func idText[ID identifier](id ID) []byte {
	var zero ID
	if id == zero {
		return nil
	}
	return []byte(id.String())
}

func setID[ID identifier](id *ID, text []byte, parse func(string) (ID, error)) (err error) {
	var parsed ID
	if len(text) > 0 {
		if parsed, err = parse(string(text)); err != nil {
			return err
		}
	}
	*id = parsed
	return nil
}
