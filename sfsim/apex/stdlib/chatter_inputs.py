"""The ConnectApi classes from which code builds a Chatter post. sfsim lacks the methods that post one."""

from sfsim.apex.registry import declare_enum
from sfsim.apex.stdlib.holders import declare_input_class

_ENUMS = {
    "FeedElementType": "Bundle FeedItem Recommendation",
    "FeedItemVisibilityType": "AllUsers InternalUsers",
    "MarkupType": """Bold Code Hyperlink Italic ListItem OrderedList Paragraph Strikethrough Underline
        UnorderedList""",
}
_SEGMENTS = {
    "EntityLink": "String entityId",
    "Hashtag": "String tag",
    "InlineImage": "String altText, String fileId",
    "Link": "String url",
    "MarkupBegin": "String altText, ConnectApi.MarkupType markupType, String url",
    "MarkupEnd": "ConnectApi.MarkupType markupType",
    "Mention": "String id, String username",
    "Text": "String text",
}

for _name, _values in _ENUMS.items():
    declare_enum(f"ConnectApi.{_name}", _values)

declare_input_class("ConnectApi.MessageSegmentInput", "", constructors=())
for _name, _properties in _SEGMENTS.items():
    declare_input_class(
        f"ConnectApi.{_name}SegmentInput",
        _properties,
        methods=False,
        extends="ConnectApi.MessageSegmentInput",
    )
declare_input_class(
    "ConnectApi.MessageBodyInput", "List<ConnectApi.MessageSegmentInput> messageSegments", methods=False
)
declare_input_class(
    "ConnectApi.CommentInput", "ConnectApi.MessageBodyInput body, String threadParentId", methods=False
)
declare_input_class(
    "ConnectApi.FeedElementInput",
    "ConnectApi.FeedElementType feedElementType, String subjectId",
    methods=False,
    constructors=(),
)
declare_input_class(
    "ConnectApi.FeedItemInput",
    "ConnectApi.MessageBodyInput body, ConnectApi.FeedItemVisibilityType visibility",
    methods=False,
    extends="ConnectApi.FeedElementInput",
)
